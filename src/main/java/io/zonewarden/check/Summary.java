package io.zonewarden.check;

/**
 * @param skipped documents of a kind that no rule is about
 * @param unread sources that could not be read to their end
 */
public record Summary(int files, int checked, int skipped, int unread, long errors, long warnings) {}
