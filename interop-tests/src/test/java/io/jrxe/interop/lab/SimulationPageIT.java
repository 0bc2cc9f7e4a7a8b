package io.jrxe.interop.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Chromium;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;

/** The page of {@code jrxe simulate}, in a browser. */
class SimulationPageIT {
    @Test
    void aPortThatIsClickedStaysPickedOutInTheTopologyAndItsChart(@TempDir Path folder) throws IOException {
        Path page = folder.resolve("page.html");
        String incast = Files.readString(Locations.projectRoot().resolve("docs/labs/incast.yaml"));
        Path lab = Files.writeString(folder.resolve("pfc.yaml"), incast.replace("dcqcn", "none"));
        Jrxe.command("simulate", "--for", "5ms", "--html", page).with(lab).output();
        ChromeDriver browser = Chromium.start();
        try {
            browser.get(page.toUri().toString());
            assertThat(all(browser, ".node")).hasSize(10);
            assertThat(all(browser, ".chart:first-of-type .u-label"))
                    .extracting(WebElement::getText)
                    .hasSize(9)
                    .contains("time", "sender8 to sink");
            String pausesBefore = pausesPicture(browser);

            WebElement port = all(browser, "[data-key='sender1:s1']").get(0);
            new Actions(browser)
                    .click(port)
                    .moveToElement(all(browser, "h1").get(0))
                    .perform();

            assertThat(all(browser, ".picked")).containsExactly(port);
            assertThat(pausesPicture(browser).equals(pausesBefore))
                    .as("the chart is unchanged")
                    .isFalse();
            Chromium.finish(browser, "simulation");
        } finally {
            browser.quit();
        }
    }

    private static String pausesPicture(ChromeDriver browser) {
        return (String)
                browser.executeScript("return document.querySelector('[data-unit=percent] canvas').toDataURL()");
    }

    private static List<WebElement> all(ChromeDriver browser, String selector) {
        return browser.findElements(By.cssSelector(selector));
    }
}
