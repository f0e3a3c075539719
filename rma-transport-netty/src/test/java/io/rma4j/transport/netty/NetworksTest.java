package io.rma4j.transport.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetworksTest {
    private final Networks host = new Networks(List.of(
            local("lo", "127.0.0.1"),
            local("eth0", "fe80::1"),
            local("eth0", "2001:db8::7"),
            local("eth0", "198.51.100.7"),
            local("ib0", "203.0.113.130")));

    private static Networks.Local local(String device, String address) {
        return new Networks.Local(device, InetAddress.ofLiteral(address));
    }

    private static List<InetAddress> addresses(String spaced) {
        return Stream.of(spaced.split(" ")).map(InetAddress::ofLiteral).toList();
    }

    @Test
    void byDefaultEveryAddressThatAnotherHostCouldUseIsAdvertised() {
        assertThat(host.outward()).isEqualTo(addresses("198.51.100.7 203.0.113.130 2001:db8::7"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib0                    | 203.0.113.130
            ib0, eth0              | 203.0.113.130 198.51.100.7 2001:db8::7
            203.0.113.128/25,ib0   | 203.0.113.130
            203.0.113.0/25,lo      | 127.0.0.1
            2001:db8::/32          | 2001:db8::7
            198.51.100.7           | 198.51.100.7
            0.0.0.0/0              | 127.0.0.1 198.51.100.7 203.0.113.130
            """)
    void aSettingPicksAddressesInItsOwnOrder(String setting, String expected) throws IOException {
        assertThat(host.named(setting)).isEqualTo(addresses(expected));
    }

    @Test
    void aSettingThatMatchesNothingListsWhatThereIs() {
        assertThatIOException()
                .isThrownBy(() -> host.named("ib1"))
                .withMessageContainingAll("rma.tcp.network", "ib1", "ib0 203.0.113.130");
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0.0.0/33", "10.0.0.0/-1", "10.0.0.0/", "name/8", "/8", "ib0,,eth0"})
    void aMalformedSettingIsNamed(String setting) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> host.named(setting))
                .withMessageContainingAll("rma.tcp.network", setting);
    }
}
