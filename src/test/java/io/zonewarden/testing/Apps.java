package io.zonewarden.testing;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Key;
import java.util.List;

/** Manifests of applications in the namespace default. A pod asks for one CPU, and bears the label app. */
public final class Apps {
    private Apps() {}

    public static ObjectNode deployment(String name, int replicas) {
        return yaml("""
                apiVersion: apps/v1
                kind: Deployment
                metadata: {namespace: default, name: %1$s}
                spec:
                  replicas: %2$d
                  selector: {matchLabels: {app: %1$s}}
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "1"}}}]}
                """, name, replicas);
    }

    public static ObjectNode statefulSet(String name, int replicas) {
        return deployment(name, replicas).put("kind", "StatefulSet");
    }

    public static ObjectNode softSpread(ObjectNode app) {
        return spread(app, "whenUnsatisfiable: ScheduleAnyway");
    }

    public static ObjectNode hardSpread(ObjectNode app) {
        return spread(app, "whenUnsatisfiable: DoNotSchedule");
    }

    /** Over zones, with these further fields. */
    public static ObjectNode spread(ObjectNode app, String fields) {
        return with(
                app,
                "{topologySpreadConstraints: [{maxSkew: 1, topologyKey: %s, labelSelector: {matchLabels: {app: %s}}, %s}]}"
                        .formatted(StandInWorkloads.ZONE, Key.of(app).name(), fields));
    }

    /** @param podSpec more of it, in YAML */
    public static ObjectNode with(ObjectNode app, String podSpec) {
        app.withObject("/spec/template/spec").setAll(yaml(podSpec));
        return app;
    }

    public static ObjectNode budget(String app, int maxUnavailable) {
        return yaml(
                "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: default, name: %1$s}, spec: {maxUnavailable: %2$d, selector: {matchLabels: {app: %1$s}}}}",
                app, maxUnavailable);
    }

    /** The application with a disk that only Nodes with this label can reach, after that volume and its claim. */
    public static List<ObjectNode> onVolume(ObjectNode app, String label, String value) {
        String name = Key.of(app).name();
        String both = "accessModes: [ReadWriteOnce], storageClassName: ''";
        return List.of(
                yaml("""
                        {apiVersion: v1, kind: PersistentVolume, metadata: {name: %1$s}, spec: {%2$s, capacity: {storage: 1Gi},
                         csi: {driver: disk.example, volumeHandle: %1$s}, claimRef: {namespace: default, name: %1$s},
                         nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %3$s, operator: In, values: [%4$s]}]}]}}}}
                        """, name, both, label, value),
                yaml(
                        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: default, name: %1$s}, spec: {%2$s, volumeName: %1$s, resources: {requests: {storage: 1Gi}}}}",
                        name, both),
                with(app, "{volumes: [{name: data, persistentVolumeClaim: {claimName: " + name + "}}]}"));
    }
}
