package io.zonewarden.resilience.survey;

import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Workers that stand in for each other.
 *
 * @param key as {@link SpreadGroup#pool}, or the same form for pools that count as one
 * @param spread its Machines by domain; "" for those whose domain is not known
 * @param pinned its templates name their domains
 */
record SurveyedPool(String key, Map<String, Integer> spread, boolean pinned) {
    private static final int MAX_NAME = 24;

    /** Without its kind, and short enough for a table. */
    String name() {
        String name = key.substring(key.indexOf('/') + 1);
        return name.isEmpty() ? "MachinePools" : Text.truncate(name, MAX_NAME);
    }

    int size() {
        return spread.values().stream().mapToInt(Integer::intValue).sum();
    }

    int in(String domain) {
        return spread.getOrDefault(domain, 0);
    }

    Survey.Share shareIn(String domain) {
        return new Survey.Share(domain, name(), in(domain), size());
    }

    List<String> domains() {
        return spread.keySet().stream().filter(domain -> !domain.isEmpty()).toList();
    }

    boolean inOneDomain() {
        return spread.size() == 1 && in("") == 0;
    }

    static SurveyedPool joining(String key, List<SurveyedPool> parts) {
        Map<String, Integer> spread = new TreeMap<>();
        parts.forEach(part -> part.spread.forEach((domain, machines) -> spread.merge(domain, machines, Integer::sum)));
        return new SurveyedPool(key, spread, parts.stream().allMatch(SurveyedPool::pinned));
    }
}
