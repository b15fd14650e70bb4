package io.zonewarden.cli.check;

import java.util.Map;

/**
 * @param skipped documents of a kind that no rule is about
 * @param unread sources that could not be read to their end
 * @param skippedKinds the number of those documents for each kind
 */
public record Summary(
        int files,
        int checked,
        int skipped,
        int unread,
        long errors,
        long warnings,
        long notices,
        Map<String, Integer> skippedKinds) {

    public Summary withOneMoreWarning() {
        return new Summary(files, checked, skipped, unread, errors, warnings + 1, notices, skippedKinds);
    }
}
