package io.jrxe.text;

import java.util.Collection;
import java.util.Locale;

/** Finds the word that was probably meant. */
public final class Spelling {
    private static final int MOST_LISTED = 24;

    private Spelling() {}

    /** The end of an error message: the likely word, or else the choices if they are few. */
    public static String hint(String word, Collection<String> choices) {
        String typed = word.toLowerCase(Locale.ROOT);
        String best = null;
        int least = typed.length() / 3 + 2;
        for (String choice : choices) {
            String known = choice.toLowerCase(Locale.ROOT);
            int distance = typed.length() > 2 * known.length() + 2 ? least : distance(typed, known);
            if (typed.length() >= 3 && known.contains(typed)) {
                distance = Math.min(distance, 2);
            }
            if (distance < least && distance < typed.length()) {
                least = distance;
                best = choice;
            }
        }
        if (best != null) {
            return "; did you mean '" + best + "'?";
        }
        return choices.isEmpty() || choices.size() > MOST_LISTED ? "" : "; there is " + String.join(", ", choices);
    }

    /** Insertions, deletions, changes and swaps of neighbours. */
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int changed = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(changed, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
