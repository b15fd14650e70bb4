package io.zonewarden.placement.rule;

/** Machines per unit of weight, compared exactly. */
public record Load(int machines, int weight) implements Comparable<Load> {
    @Override
    public int compareTo(Load other) {
        return Long.compare((long) machines * other.weight, (long) other.machines * weight);
    }

    @Override
    public String toString() {
        return weight == 1 ? String.valueOf(machines) : machines + "/" + weight;
    }
}
