package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The type, reason and message of an Event on the Cluster.
 *
 * @param machines named after the message. Notices that differ in nothing else share one Event
 */
record Notice(boolean warning, String reason, String message, List<String> machines) {
    static Notice normal(String reason, String message) {
        return new Notice(false, reason, message, List.of());
    }

    static Notice warning(String reason, String message) {
        return new Notice(true, reason, message, List.of());
    }

    static List<Notice> merged(List<Notice> notices) {
        Map<Notice, List<String>> machines = new LinkedHashMap<>();
        notices.forEach(notice -> machines.computeIfAbsent(notice.naming(List.of()), first -> new ArrayList<>())
                .addAll(notice.machines));
        return machines.entrySet().stream()
                .map(same -> same.getKey().naming(same.getValue()))
                .toList();
    }

    Notice about(List<Machine> subjects) {
        return naming(subjects.stream().map(machine -> machine.key().name()).toList());
    }

    Notice about(Machine subject) {
        return about(List.of(subject));
    }

    String text() {
        return machines.isEmpty() ? message : message + ": " + Text.list(machines);
    }

    private Notice naming(List<String> names) {
        return new Notice(warning, reason, message, names);
    }
}
