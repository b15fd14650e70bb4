package io.zonewarden.zonalpool;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.simulation.StoredObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;

/** A ZonalPool whose service and children each move only when the test says so. */
abstract class SteppedZonalPool {
    static final List<String> ALL = List.of("a", "b", "c", "d", "e");

    final SimulatedZonalPool zonal = new SimulatedZonalPool(1, Map.of());
    final StoredObject pool = zonal.pool;
    final Set<String> refusing = new HashSet<>();

    /** The children that were deleted, in order. */
    final List<String> deleted = new ArrayList<>();

    List<String> domains = List.of("a", "b", "c");

    /** A child refuses any change to the field {@code fixed}. */
    @BeforeEach
    void watchTheChildren() {
        zonal.world.server.admission.add(write -> {
            if (!write.plural().equals("machinedeployments")) {
                return;
            }
            if (write.after() == null) {
                checkSafety(new Child(write.target().json));
                deleted.add(write.target().name());
            } else if (refusing.contains(new Child(write.after()).domain())) {
                throw new ApiException(403, "over quota");
            } else if (write.target() != null
                    && !write.target()
                            .json
                            .at("/spec/fixed")
                            .equals(write.after().at("/spec/fixed"))) {
                throw new ApiException(422, "spec.fixed is immutable");
            }
        });
    }

    private void checkSafety(Child going) {
        Collection<Child> children = zonal.children().values();
        assertThat(children).as("deletions in flight").noneMatch(Child::deleting);
        List<Child> wanted = children.stream()
                .filter(child ->
                        domains.contains(child.domain()) && !child.name().equals(going.name()))
                .toList();
        if (!domains.contains(going.domain())) {
            assertThat(wanted.stream().mapToInt(Child::available).sum())
                    .matches(available -> new ZonalPool(pool.json).autoscales(going) || available == pool.replicas());
        } else if (going.available() > 0) {
            assertThat(wanted).hasSize(domains.size() - 1).allMatch(child -> child.available() == child.desired());
        }
    }

    /** The service does what it can, while Cluster API does nothing. Returns the children that it deleted. */
    List<String> pass() {
        int before = deleted.size();
        zonal.world.clock.advance(Duration.ofSeconds(10));
        zonal.sim.reconcile();
        return deleted.subList(before, deleted.size());
    }

    void catchUp(String domain) {
        if (zonal.children().containsKey(domain)) {
            zonal.world.catchUp(zonal.child(domain));
        }
    }

    void converge() {
        for (int round = 0; round < 30; round++) {
            pass();
            ALL.forEach(this::catchUp);
        }
    }

    /** A pool drops at once a domain that it no longer lists. */
    void listDomains(List<String> listed) {
        domains = listed;
        listed.forEach(pool.edit("/spec").putArray("domains")::add);
    }

    /** As if its controller had caught up, with only so many replicas available. */
    void reportAvailable(String domain, int available) {
        StoredObject child = zonal.child(domain);
        child.setStatus(Json.object()
                .put("observedGeneration", child.generation())
                .put("replicas", child.replicas())
                .put("upToDateReplicas", child.replicas())
                .put("availableReplicas", available));
    }

    void changeImmutable(String value) {
        pool.edit("/spec/template/spec").put("fixed", value);
    }

    void changeVersion(String version) {
        pool.edit("/spec/template/spec/template/spec").put("version", version);
    }

    Map<String, Integer> scaledTo(int replicas) {
        zonal.scale(replicas);
        converge();
        return replicas();
    }

    Map<String, Integer> replicas() {
        Map<String, Integer> replicas = new TreeMap<>();
        zonal.children().forEach((domain, child) -> replicas.put(domain, child.desired()));
        return replicas;
    }

    List<String> versions() {
        return zonal.children().values().stream().map(Child::version).toList();
    }

    String waitingFor() {
        pass();
        return zonal.says();
    }
}
