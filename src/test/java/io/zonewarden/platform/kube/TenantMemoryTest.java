package io.zonewarden.platform.kube;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TenantMemoryTest {
    private static final long MIB = 1 << 20;

    private final TenantMemory memory = new TenantMemory();

    @Test
    void oneClusterIsBounded() {
        TenantMemory.Allowance huge = memory.forOneIn("tenant");

        assertThat(huge.take(39 * MIB)).isTrue();
        assertThat(huge.take(2 * MIB)).isFalse();
        assertThat(huge.whyNot()).contains("40 MiB");
    }

    @Test
    void aTenantCannotTakeItAllAndGetsBackWhatItReturns() {
        TenantMemory.Allowance first = memory.forOneIn("tenant");
        assertThat(first.take(39 * MIB)).isTrue();

        assertThat(memory.forOneIn("tenant").take(39 * MIB)).isFalse();
        assertThat(memory.forOneIn("neighbour").take(39 * MIB)).isTrue();
        first.close();
        assertThat(memory.forOneIn("tenant").take(39 * MIB)).isTrue();
    }
}
