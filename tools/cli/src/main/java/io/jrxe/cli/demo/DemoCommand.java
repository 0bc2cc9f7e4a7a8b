package io.jrxe.cli.demo;

import io.jrxe.cli.device.DeviceCommand;
import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.JsonLine;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.trace.Ladder;
import io.jrxe.verbs.Counter;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code jrxe demo}. */
@Command(
        name = "demo",
        header = "Watch two devices move data and recover from a lost packet.",
        description =
                "Draws each step as a ladder and checks its data. The devices are in this process and run in virtual time, so one seed always gives the same packets. --pcap records what the requester sees, and --fault rules act on both directions.%n",
        footer = {
            "  jrxe demo",
            "  jrxe demo --udp --pcap demo.pcap",
            "  jrxe demo --seed 7 --fault 'drop rate=0.2'",
            "  jrxe demo --fault 'drop opcode=RC_ATOMIC_ACKNOWLEDGE nth=1'"
        })
public final class DemoCommand extends DeviceCommand {
    private static final int MAX_ROWS = 500;
    private static final Pattern NAMES_DIRECTION = Pattern.compile("^partition| dir=");

    @Option(
            names = "--udp",
            order = 1,
            description = "Use two UDP sockets on loopback, and real time. --bind places the requester.")
    boolean udp;

    @Override
    protected void run(Session session) {
        if (!udp && flags.chosenAddress().isPresent()) {
            throw CommandException.usage("--bind needs --udp: without it the demo opens no socket");
        }
        Ladder ladder = new Ladder(DemoDevices.REQUESTER, DemoDevices.RESPONDER, MAX_ROWS);
        DemoDevices devices = udp
                ? DemoDevices.overUdp(session, flags.chosenAddress(), ladder)
                : DemoDevices.inProcess(session, flags.seed(), ladder);
        session.capture(devices.requester());
        flags.faults().forEach(text -> inject(devices, text));
        Tour tour = new Tour(devices, flags.seed());

        session.narrate(tour.introduction());
        if (!flags.faults().isEmpty()) {
            session.narrate("\nYour fault rules are at work too, so the ladders may differ from the text.");
        }
        int number = 0;
        for (Tour.Step step : tour.steps()) {
            session.narrate("\n" + ++number + ". " + step.title() + "\n\n" + step.story());
            ladder.clear();
            long resent = devices.requester().counter(Counter.RETRANSMITTED_PKTS);
            String outcome;
            try {
                outcome = step.action().get();
            } finally {
                session.narrate(ladder.toString());
            }
            resent = devices.requester().counter(Counter.RETRANSMITTED_PKTS) - resent;
            session.report(
                    "Checked: " + outcome + (resent > 0 ? "\nRequest packets sent again: " + resent + "." : ""),
                    new JsonLine()
                            .put("event", "step")
                            .put("step", step.name())
                            .put("checked", outcome)
                            .put("retransmits", resent));
        }
        session.narrate("""

                All data arrived intact. Next, lose other packets, or open them in Wireshark:
                  jrxe demo --fault 'drop opcode=RC_ATOMIC_ACKNOWLEDGE nth=1'
                  jrxe demo --pcap demo.pcap""");
    }

    /** Every packet passes the requester, so one rule there sees both directions with one count. */
    private static void inject(DemoDevices devices, String text) {
        FaultRule rule = FaultRule.parse(text);
        if (rule.actsOnPackets() && !NAMES_DIRECTION.matcher(rule.toString()).find()) {
            devices.requester().inject(rule.direction(FaultRule.Direction.BOTH));
        } else if (rule.toString().startsWith(FaultRule.stall().toString())) {
            devices.responder().inject(rule);
        } else {
            devices.requester().inject(rule);
        }
    }
}
