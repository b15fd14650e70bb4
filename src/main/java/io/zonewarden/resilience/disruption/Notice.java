package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An Event on the Cluster.
 *
 * @param machines named after the message. Notices that differ in nothing else share one Event
 */
record Notice(EventReason reason, String message, List<String> machines) {

    static Notice of(EventReason reason, String message) {
        return new Notice(reason, message, List.of());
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
        return naming(subjects.stream().map(machine -> machine.name()).toList());
    }

    Notice about(Machine subject) {
        return about(List.of(subject));
    }

    String text() {
        return machines.isEmpty() ? message : message + ": " + Text.list(machines);
    }

    EventRecorder.Event event() {
        return new EventRecorder.Event(reason.warns(), reason.text(), text());
    }

    private Notice naming(List<String> names) {
        return new Notice(reason, message, names);
    }
}
