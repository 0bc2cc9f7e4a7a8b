package io.jrxe.interop.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.Script;
import io.jrxe.interop.support.Chromium;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;

/** The page in headless Chromium. Screenshots go to target/screenshots. */
class ReportPageIT {
    private static ChromeDriver browser;

    @TempDir
    Path folder;

    @BeforeAll
    static void startBrowser() {
        browser = Chromium.start();
    }

    @AfterAll
    static void stopBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    private Path open(Object... arguments) {
        Path page = folder.resolve("page.html");
        assertThat(Jrxe.command("analyze", "--html", page).with(arguments).run().status())
                .isLessThan(2);
        browser.get(page.toUri().toString());
        return page;
    }

    private static void finish(String name) throws IOException {
        Chromium.finish(browser, name);
    }

    private static List<WebElement> all(String selector) {
        return browser.findElements(By.cssSelector(selector));
    }

    private static void assertInView(WebElement element) {
        assertThat(browser.executeScript(
                        "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight",
                        element))
                .isEqualTo(true);
    }

    @Test
    void aFindingLeadsToItsPacketsAndAPacketToItsFields() throws IOException {
        open(Captures.kernel("loss-write-middle.a.pcap"));
        finish("findings");
        all(".finding h3 a").get(0).click();

        assertThat(all(".evidence"))
                .extracting(arrow -> arrow.getDomAttribute("id"))
                .containsExactly("f6", "f13", "f19", "f26");
        assertInView(all("#f6.lost").get(0));
        assertThat(all(".arrow.resend")).hasSize(11);
        all(".arrow.nak").get(0).click();
        assertThat(all("#fields").get(0).getText()).contains("NAK sequence error psn=1005", "aeth.syndrome\n0x60");
        finish("ladder");
    }

    @Test
    void aLostResponseIsDrawnThoughItWasNeverSeenAndReadsAreCharted() throws IOException {
        open(Captures.kernel("ird-exceeded-loss.a.pcap"));
        all(".finding h3 a").get(1).click();

        assertThat(all(".arrow.inferred.lost .label"))
                .extracting(WebElement::getText)
                .containsExactly("response psn=1001");
        assertThat(all(".chart figcaption"))
                .extracting(caption -> caption.getText().substring(0, 11))
                .containsExactly("PSN of requ", "Outstanding");
        finish("reads");
    }

    private static void setWidth(int width) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
    }

    @AfterEach
    void restoreWidth() {
        browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }

    /** The texts of addresses that break over two lines, and of labels that overlap their neighbours. */
    private static Object layoutFaults() {
        return browser.executeScript("""
                const faults = [];
                const walker = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
                while (walker.nextNode()) {
                  const node = walker.currentNode;
                  if (node.parentElement.closest('.unseen, h1')) continue;
                  for (const match of node.data.matchAll(/\\d+(\\.\\d+){3}/g)) {
                    const range = new Range();
                    range.setStart(node, match.index);
                    range.setEnd(node, match.index + match[0].length);
                    if (range.getClientRects().length > 1) faults.push('broken ' + match[0]);
                  }
                }
                for (const row of document.querySelectorAll('.arrow, .ends')) {
                  const boxes = [...row.querySelectorAll('.margin, .label, .aside, .ends > span')].map(part => {
                    const range = new Range();
                    range.selectNodeContents(part);
                    return range.getBoundingClientRect();
                  });
                  boxes.forEach((a, i) => boxes.slice(0, i).forEach(b => {
                    if (a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1) {
                      faults.push('overlap in ' + row.textContent);
                    }
                  }));
                }
                if (document.documentElement.scrollWidth > innerWidth) faults.push('too wide');
                return faults;
                """);
    }

    @ParameterizedTest
    @ValueSource(ints = {1366, 390})
    void theLayoutHoldsAndTheFieldsStepThroughAFindingAndClose(int width) throws IOException {
        setWidth(width);
        open(Captures.kernel("loss-write-middle.a.pcap"));
        assertThat(layoutFaults()).isEqualTo(List.of());
        finish("top-" + width);

        all(".frames a").get(1).click();
        assertThat(browser.getCurrentUrl()).endsWith("#f13");
        all("#next").get(0).click();
        assertInView(all("#f19.chosen").get(0));
        assertThat(all("#fields").get(0).getText()).contains("3 of 4");
        finish("fields-" + width);
        all("#close").get(0).click();
        assertThat(all("#packet").get(0).isDisplayed()).isFalse();
        assertThat(all("#fields").get(0).isDisplayed()).isEqualTo(width > 900);

        open(Captures.kernel("rc-write-4qp.pcap"));
        assertThat(layoutFaults()).as("with the verdict's table").isEqualTo(List.of());
    }

    @Test
    void aChartShowsValuesAndZooms() throws IOException {
        open(Captures.kernel("rc-write-4qp.pcap"));
        assertThat(all("table caption").get(0).getText()).startsWith("Flows");
        finish("verdict");
        all("nav a").get(1).click();
        assertInView(all("#connection-2 h2").get(0));

        WebElement plot = all("#connection-2 .u-over").get(0);
        String span = "const x = charts.get(arguments[0].closest('figure')).scales.x; return Math.round(x.max - x.min)";
        long whole = (Long) browser.executeScript(span, plot);
        new Actions(browser).moveToElement(plot).perform();
        assertThat(all("#connection-2 .u-legend").get(0).getText()).containsPattern("\\d ms");
        finish("chart");
        new Actions(browser)
                .clickAndHold()
                .moveByOffset(30, 0)
                .moveByOffset(30, 0)
                .release()
                .perform();
        assertThat((Long) browser.executeScript(span, plot)).isBetween(1L, whole / 2);
    }

    @Test
    void theCmsFieldsHaveTheirMeanings() {
        browser.get(open(Captures.kernel("cm-rping.pcap")).toUri() + "#f1");

        assertThat(all("#fields").get(0).getText())
                .contains("cm.path_mtu\n3 (1024 B)", "(port 7174)", "deth.qkey\n0x80010000");
    }

    @Test
    void aPauseFrameHasItsLinkToo() throws IOException {
        open(Script.write(folder.resolve("pause.pcap"), Script.frames("""
                > SEND_ONLY psn=0
                hex 0180c2000001 020000000002 8808 0101 0008 000000000000 ffff 0000000000000000
                < ACK psn=0 msn=1
                """)));
        all(".frames a").get(0).click();

        assertInView(all("#f2.chosen").get(0));
        assertThat(all("#fields").get(0).getText()).contains("pause.priority_3\n65535 quanta");
        finish("pause");
    }

    @Test
    void aFileNameStaysText() throws IOException {
        String name = "<img src=x onerror=alert(1)>&amp;\"'{}<script>.pcap";
        open(Files.copy(Captures.kernel("cm-rping-ipv6.pcap"), folder.resolve(name)));

        assertThat(all("h1").get(0).getText()).endsWith(name);
        assertThat(browser.getTitle()).endsWith(name);
        assertThat(all("img")).isEmpty();
        finish("healthy");
    }

    @Test
    void aLargeCaptureShowsTheStretchesAroundItsFindings() throws IOException {
        Path big = folder.resolve("big.pcap");
        Tools.require("bash", "bash")
                .with(
                        "-c",
                        "\"${@:2}\" > \"$1\"",
                        "bash",
                        big,
                        Tools.java(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        BigCapture.class.getName(),
                        345,
                        256,
                        4,
                        16_384)
                .output();
        Path page = open(big);
        all(".finding summary").get(0).click();
        all(".finding .finding h3 a").get(3).click();

        assertThat(all("main p").get(0).getText()).matches("1\\d{6} frames.*");
        assertThat(Files.size(page)).isLessThan(1_000_000);
        assertInView(all(".evidence.lost").get(0));
        assertThat(all(".remark").get(0).getText()).endsWith("packets not shown");
        finish("million");
    }
}
