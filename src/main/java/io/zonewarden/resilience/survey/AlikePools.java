package io.zonewarden.resilience.survey;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachinePool;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.cluster.state.PoolDetails;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A Cluster's workers as pools, where those that can run the same pods are one, whatever their names. */
final class AlikePools {
    /** @param known its class or machine type was read, so pools with these traits are surely alike */
    private record Likeness(Set<String> traits, boolean known) {}

    private final List<SurveyedPool> pools = new ArrayList<>();
    private final List<String> joined = new ArrayList<>();

    AlikePools(ClusterState state, MachineCounts counts) {
        PoolDetails details = state.objects().details();
        Map<Likeness, List<SurveyedPool>> alike = new LinkedHashMap<>();
        Map<String, List<SurveyedPool>> zonal = new TreeMap<>();
        for (String key : new TreeSet<>(counts.pools())) {
            Pool pool = state.pool(key);
            SurveyedPool own = new SurveyedPool(
                    key, counts.spread(key), !pool.templateDomain().isEmpty());
            if (pool.zonalPool().isPresent()) {
                zonal.computeIfAbsent("ZonalPool/" + pool.zonalPool().get(), first -> new ArrayList<>())
                        .add(own);
            } else if (pool.deployment().isPresent()) {
                alike.computeIfAbsent(
                                likeness(
                                        own,
                                        pool.deployment().get().traits(),
                                        Optional.ofNullable(details.traits().get(key))),
                                first -> new ArrayList<>())
                        .add(own);
            } else if (!key.equals(SpreadGroup.CONTROL_PLANE)
                    && (SpreadGroup.isPlacedByUs(key) || details.machinePools().isEmpty())) {
                pools.add(own);
            }
        }
        for (MachinePool pool : details.machinePools()) {
            SurveyedPool own = new SurveyedPool("MachinePool/" + pool.key().name(), spreadOf(pool, state), true);
            if (own.size() > 0) {
                alike.computeIfAbsent(likeness(own, pool.traits(), Optional.empty()), first -> new ArrayList<>())
                        .add(own);
            }
        }
        zonal.forEach((key, children) -> pools.add(SurveyedPool.joining(key, children)));
        alike.forEach(this::add);
        pools.sort(Comparator.comparing(SurveyedPool::key));
    }

    List<SurveyedPool> pools() {
        return pools;
    }

    /** A sentence for each set of pools that counts as one. */
    List<String> joined() {
        return joined;
    }

    /** Its own Machines know best, where it has them. */
    private static Map<String, Integer> spreadOf(MachinePool pool, ClusterState state) {
        Map<String, Integer> spread = new TreeMap<>();
        state.machines().stream()
                .filter(machine -> machine.role() == Machine.Role.MACHINE_POOL
                        && !machine.deleting()
                        && machine.owner()
                                .filter(owner -> owner.name().equals(pool.key().name()))
                                .isPresent())
                .forEach(machine -> spread.merge(machine.zone(), 1, Integer::sum));
        return spread.isEmpty() || spread.containsKey("") ? pool.spread() : spread;
    }

    private static Likeness likeness(SurveyedPool pool, Set<String> own, Optional<Set<String>> ofTemplates) {
        Set<String> traits = new TreeSet<>(own);
        ofTemplates.ifPresent(traits::addAll);
        if (ofTemplates.isEmpty() && pool.key().toLowerCase(Locale.ROOT).contains("gpu")) {
            traits.add("gpu");
        }
        return new Likeness(traits, ofTemplates.isPresent());
    }

    /**
     * Where machine types are not known, only the layout can show that pools are alike: one for each domain. Two in one
     * domain must differ in something, and then only their names are left to go by.
     */
    private void add(Likeness likeness, List<SurveyedPool> parts) {
        if (likeness.known()) {
            join(
                    parts,
                    likeness.traits().isEmpty()
                            ? "by their templates"
                            : "by " + Text.list(List.copyOf(likeness.traits())));
            return;
        }
        List<SurveyedPool> zonal =
                parts.stream().filter(SurveyedPool::inOneDomain).toList();
        parts.stream().filter(part -> !part.inOneDomain()).forEach(pools::add);
        String how = "by their labels and taints, as their machine types were not read";
        if (zonal.stream().map(SurveyedPool::domains).distinct().count() == zonal.size()) {
            join(zonal, how);
        } else {
            zonal.stream()
                    .collect(Collectors.groupingBy(AlikePools::stem, TreeMap::new, Collectors.toList()))
                    .values()
                    .forEach(named -> join(named, how));
        }
    }

    private void join(List<SurveyedPool> parts, String how) {
        if (parts.size() <= 1) {
            pools.addAll(parts);
            return;
        }
        List<String> names = parts.stream()
                .map(part -> part.key().substring(part.key().indexOf('/') + 1))
                .toList();
        boolean oneStem = parts.stream().map(AlikePools::stem).distinct().count() == 1;
        String kind = parts.stream().anyMatch(part -> SpreadGroup.isPlacedByUs(part.key()))
                ? "MachineDeployments/"
                : "MachinePool/";
        pools.add(SurveyedPool.joining(
                kind + (oneStem ? stem(parts.get(0)) + "-*" : names.get(0) + " +" + (parts.size() - 1)), parts));
        joined.add(Text.list(names) + " count as one pool, " + how + ".");
    }

    /** Its name without its domain or its number. */
    private static String stem(SurveyedPool pool) {
        String name = pool.key().substring(pool.key().indexOf('/') + 1);
        String suffix = "-" + pool.domains().stream().findFirst().orElse("");
        return name.endsWith(suffix)
                ? name.substring(0, name.length() - suffix.length())
                : name.replaceFirst("-(\\d+[a-z]?|[a-z])$", "");
    }
}
