package io.zonewarden.cli.common;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Skew;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** One pool's Machines by domain, as a bar chart or as JSON. */
public record PoolSpread(String pool, int skew, List<Row> rows) {
    private static final int LONGEST_BAR = 40;

    /** @param domain "" for Machines that have none */
    record Row(String domain, int machines, List<String> notes) {
        String label() {
            return domain.isEmpty() ? "(none)" : Text.printable(domain);
        }
    }

    public static PoolSpread of(PlacementConstraints constraints, MachineCounts counts, String pool, Instant now) {
        Set<String> domains = new TreeSet<>(constraints.domainsFor(pool));
        domains.addAll(counts.spread(pool).keySet());
        return new PoolSpread(
                pool,
                Skew.skew(constraints, counts, pool),
                domains.stream()
                        .map(domain ->
                                new Row(domain, counts.inPool(pool, domain), notes(constraints, pool, domain, now)))
                        .toList());
    }

    /** The control plane first. */
    public static List<String> poolsIn(MachineCounts counts) {
        return counts.pools().stream()
                .filter(SpreadGroup::isPlacedByUs)
                .sorted(Comparator.comparing(pool -> !pool.equals(SpreadGroup.CONTROL_PLANE)))
                .toList();
    }

    /** For a pool whose template names its domain. */
    public PoolSpread notMeantToSpread() {
        return new PoolSpread(
                pool, 0, rows.stream().filter(row -> row.machines() > 0).toList());
    }

    public List<String> bars() {
        int width = rows.stream().mapToInt(row -> row.label().length()).max().orElse(1);
        int most = rows.stream().mapToInt(Row::machines).max().orElse(0);
        double scale = Math.min(1, (double) LONGEST_BAR / most);
        return rows.stream()
                .map(row -> String.format("%-" + width + "s  ", row.label())
                        + "█".repeat((int) Math.ceil(row.machines() * scale))
                        + (row.machines() == 0 ? "" : " ")
                        + row.machines()
                        + (row.notes().isEmpty() ? "" : "  " + Text.printable(String.join(", ", row.notes()))))
                .toList();
    }

    public ObjectNode toJson() {
        ObjectNode json = Json.object().put("name", pool).put("skew", skew);
        ArrayNode domains = json.putArray("domains");
        rows.forEach(row -> domains.addObject().put("name", row.domain()).put("machines", row.machines()));
        return json;
    }

    private static List<String> notes(PlacementConstraints constraints, String pool, String domain, Instant now) {
        List<String> notes = new ArrayList<>();
        PlacementPolicy.Domain settings = constraints.policy().domain(domain);
        if (!domain.isEmpty() && constraints.excludes(pool, domain)) {
            notes.add("not among the pool's domains");
        } else if (!domain.isEmpty() && !constraints.domainsFor(pool).contains(domain)) {
            notes.add(
                    constraints.cluster().domainNames().contains(domain) ? "not for control planes" : "not published");
        }
        if (constraints.weight(pool, domain) != 1) {
            notes.add("weight " + settings.weight());
        }
        if (!pool.equals(SpreadGroup.CONTROL_PLANE) && settings.maxMachines() != Integer.MAX_VALUE) {
            notes.add("cap " + settings.maxMachines());
        }
        if (settings.cordoned()) {
            notes.add(settings.drain() ? "draining" : "cordoned");
        }
        Optional.ofNullable(constraints.out().get(domain))
                .ifPresent(unfit -> notes.add(unfit.loneNode() ? "its only Node is dead" : "out"));
        constraints.backOffs(pool, domain).stream().findFirst().ifPresent(backOff -> {
            notes.add(
                    now.isBefore(backOff.until())
                            ? "backs off for " + Text.duration(Duration.between(now, backOff.until()))
                            : "on trial after a back-off");
        });
        return notes;
    }
}
