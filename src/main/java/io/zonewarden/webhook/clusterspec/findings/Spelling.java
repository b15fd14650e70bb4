package io.zonewarden.webhook.clusterspec.findings;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;

/** Finds the word that a typing error was meant to be. */
public final class Spelling {
    private Spelling() {}

    /** Case and separators are ignored. A short word may be one edit away, and a longer one two. */
    public static Optional<String> closest(String typed, Collection<String> known) {
        String word = bare(typed);
        int best = word.length() <= 4 ? 2 : 3;
        String closest = null;
        for (String candidate : known) {
            String other = bare(candidate);
            int edits = Math.abs(word.length() - other.length()) < best ? distance(word, other) : best;
            if (edits < best) {
                best = edits;
                closest = candidate;
            }
        }
        return Optional.ofNullable(closest);
    }

    private static String bare(String word) {
        return word.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
    }

    /** Insertions, deletions, replacements and swaps of neighbours. */
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
