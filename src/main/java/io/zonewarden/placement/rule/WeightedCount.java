package io.zonewarden.placement.rule;

/** Machines per unit of weight, compared exactly. */
public record WeightedCount(int machines, int weight) implements Comparable<WeightedCount> {
    @Override
    public int compareTo(WeightedCount other) {
        return Long.compare((long) machines * other.weight, (long) other.machines * weight);
    }

    @Override
    public String toString() {
        return weight == 1 ? String.valueOf(machines) : machines + "/" + weight;
    }
}
