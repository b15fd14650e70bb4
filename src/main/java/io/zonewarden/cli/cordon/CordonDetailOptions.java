package io.zonewarden.cli.cordon;

import io.zonewarden.cli.common.DurationOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** For how long, and why, a domain is cordoned or drained. */
final class CordonDetailOptions {
    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "End by itself after this long, such as 90m or 4h. Default: at uncordon.")
    private @Nullable String duration;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Shown in statuses and Events.")
    private @Nullable String reason;

    CordonEdit edit(String domain, CordonEdit.Action action) {
        Instant now = Instant.now();
        Optional<Instant> until = Optional.ofNullable(duration)
                .map(text -> now.plus(DurationOption.parse("--for", text)).truncatedTo(ChronoUnit.SECONDS));
        return new CordonEdit(domain, action, until, Optional.ofNullable(reason), now);
    }
}
