package io.jrxe.analyzer.compare;

import io.jrxe.analyzer.summary.Report;
import java.util.ArrayList;
import java.util.List;

/**
 * How a capture differs from a good one. The two may be of other hosts and QPs, so connections are not matched one by
 * one.
 *
 * @param alike the topics on which they agree
 * @param unknown the topics that only one of them reveals
 */
public record Comparison(String goodName, List<Difference> differences, List<String> alike, List<String> unknown) {
    public record Difference(String topic, String here, String good) {}

    public static Comparison of(Report here, Report good) {
        Comparison comparison = new Comparison(good.name(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Topic topic : Topics.ALL) {
            Topic.Reading ours = topic.read(here);
            Topic.Reading theirs = topic.read(good);
            if (ours != null && theirs != null && topic.differs(ours, theirs)) {
                comparison.differences.add(new Difference(topic.name(), ours.text(), theirs.text()));
            } else if (ours != null && theirs != null) {
                comparison.alike.add(topic.name());
            } else if (ours != null || theirs != null) {
                comparison.unknown.add(topic.name());
            }
        }
        return comparison;
    }
}
