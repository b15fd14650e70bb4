package io.zonewarden.zonalpool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitTest {
    @ParameterizedTest
    @CsvSource({"6, 1, '[2, 2, 2]'", "4, 1, '[2, 1, 1]'", "0, 1, '[0, 0, 0]'", "8, 2, '[4, 2, 2]'", "3, 9, '[1, 1, 1]'"
    })
    void fillsEveryDomainFirstAndThenFollowsTheWeights(int replicas, int weightOfA, String shares) {
        List<Split.Claim> claims =
                List.of(new Split.Claim("c", 1, 99), new Split.Claim("a", weightOfA, 99), new Split.Claim("b", 1, 99));

        assertThat(Split.of(replicas, claims).values()).hasToString(shares);
    }

    @Test
    void aChangeOfOneMovesOneAndNoMoveWouldBeFairer() {
        Random random = new Random(7);
        for (int round = 0; round < 2_000; round++) {
            List<Split.Claim> claims = IntStream.range(0, 1 + random.nextInt(7))
                    .mapToObj(i -> new Split.Claim(
                            "d" + i, 1 + random.nextInt(5), random.nextInt(4) == 0 ? random.nextInt(9) : 1_000))
                    .collect(Collectors.toCollection(ArrayList::new));
            int replicas = random.nextInt(80);
            int room = claims.stream().mapToInt(Split.Claim::limit).sum();
            Map<String, Integer> shares = Split.of(replicas, claims);
            Collections.shuffle(claims, random);
            Map<String, Integer> more = Split.of(replicas + 1, claims);

            assertThat(total(shares)).isEqualTo(Math.min(replicas, room));
            assertThat(total(more)).isEqualTo(Math.min(replicas + 1, room));
            for (Split.Claim to : claims) {
                int share = shares.get(to.domain());
                assertThat(more.get(to.domain())).isBetween(share, to.limit());
                assertThat(claims)
                        .noneMatch(from -> share < to.limit()
                                && share * from.weight() < (shares.get(from.domain()) - 1) * to.weight());
            }
        }
    }

    private static int total(Map<String, Integer> shares) {
        return shares.values().stream().mapToInt(Integer::intValue).sum();
    }
}
