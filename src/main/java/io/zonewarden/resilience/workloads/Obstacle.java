package io.zonewarden.resilience.workloads;

/**
 * Why a pod does not run elsewhere.
 *
 * @param cause names the object or the field
 */
public record Obstacle(Kind kind, String cause) {
    public static final Obstacle TOLERATES =
            new Obstacle(Kind.TOLERATION, "it tolerates a dead Node for longer than five minutes");

    public enum Kind {
        ZONAL_VOLUME("ZonalVolume", "use regional storage, or keep a replica in another zone"),
        LOCAL_VOLUME("LocalVolume", "keep a replica in another zone"),
        NODE_SELECTOR("NodeSelector", "add such Nodes in another zone, or widen its selector or tolerations"),
        ANTI_AFFINITY("AntiAffinity", "make that preferred, or use a topology spread"),
        AFFINITY("PodAffinity", "make that preferred"),
        MIN_DOMAINS("MinDomains", "lower minDomains"),
        SPREAD("HardSpread", "set nodeTaintsPolicy: Honor, or whenUnsatisfiable: ScheduleAnyway"),
        NO_ROOM("NoRoom", "add workers in the other zones"),
        NO_CONTROLLER("NoController", "run it from a Deployment or a StatefulSet"),
        TOLERATION("Toleration", "lower its tolerationSeconds to 300 or less"),
        BUDGET("DisruptionBudget", "let that budget allow one disruption"),
        NEEDS_FENCE("NeedsFence", "once that Node is powered off, run zonewarden fence");

        private final String label;
        private final String remedy;

        Kind(String label, String remedy) {
            this.label = label;
            this.remedy = remedy;
        }

        public String label() {
            return label;
        }

        public String remedy() {
            return remedy;
        }
    }

    public String text() {
        return cause + "; " + kind.remedy;
    }
}
