package io.zonewarden.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import io.zonewarden.placement.rule.Balance;
import io.zonewarden.placement.rule.Census;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** One pool's Machines by domain, as a bar chart or as JSON. */
record PoolSpread(String pool, int skew, List<Row> rows) {
    private static final int LONGEST_BAR = 40;

    /** @param domain "" for Machines that have none */
    record Row(String domain, int machines, List<String> notes) {
        String label() {
            return domain.isEmpty() ? "(none)" : Text.printable(domain);
        }
    }

    static PoolSpread of(Terms terms, Census census, String pool, Instant now) {
        Set<String> domains = new TreeSet<>(terms.domainsFor(pool));
        domains.addAll(census.spread(pool).keySet());
        return new PoolSpread(
                pool,
                Balance.skew(terms, census, pool),
                domains.stream()
                        .map(domain -> new Row(domain, census.inPool(pool, domain), notes(terms, pool, domain, now)))
                        .toList());
    }

    /** For a pool whose template names its domain. */
    PoolSpread notMeantToSpread() {
        return new PoolSpread(
                pool, 0, rows.stream().filter(row -> row.machines() > 0).toList());
    }

    List<String> bars() {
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

    ObjectNode toJson() {
        ObjectNode json = Json.object().put("name", pool).put("skew", skew);
        ArrayNode domains = json.putArray("domains");
        rows.forEach(row -> domains.addObject().put("name", row.domain()).put("machines", row.machines()));
        return json;
    }

    private static List<String> notes(Terms terms, String pool, String domain, Instant now) {
        List<String> notes = new ArrayList<>();
        PlacementPolicy.Domain settings = terms.policy().domain(domain);
        if (!domain.isEmpty() && terms.excludes(pool, domain)) {
            notes.add("not among the pool's domains");
        } else if (!domain.isEmpty() && !terms.domainsFor(pool).contains(domain)) {
            notes.add(terms.cluster().domainNames().contains(domain) ? "not for control planes" : "not published");
        }
        if (terms.weight(pool, domain) != 1) {
            notes.add("weight " + settings.weight());
        }
        if (!pool.equals(Group.CONTROL_PLANE) && settings.maxMachines() != Integer.MAX_VALUE) {
            notes.add("cap " + settings.maxMachines());
        }
        if (settings.cordoned()) {
            notes.add(settings.drain() ? "draining" : "cordoned");
        }
        terms.backOffs(pool, domain).stream().findFirst().ifPresent(backOff -> {
            if (backOff.out()) {
                notes.add("out");
            }
            notes.add(
                    now.isBefore(backOff.until())
                            ? "backs off for " + Text.duration(Duration.between(now, backOff.until()))
                            : "on trial after a back-off");
        });
        return notes;
    }
}
