package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.summary.UpperProtocol;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpperProtocolTest extends AnalyzerTestBase {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            4420  | 0000010080007f00 | 00004000         | NVMe-oF: queue id 1, host receive queue 128, host send queue 128, controller receive queue 64,
            20049 | f6ab0e1801010307 | f6ab0e1801010f01 | NFS: inline call bytes 2048, inline reply bytes 8192,
            20049 | 00               | 00               | NFS: inline call bytes 1024, inline reply bytes 1024,
            2050  | f6ab0e1801010303 | f6ab0e1801010303 | RPC-over-RDMA: inline call bytes 4096, inline reply bytes 4096,
            445   | 00               | 00               | SMB Direct:
            3260  | c0               | 80               | iSER:
            7471  | 00               | 00               |
            """)
    void isNamedWithItsTerms(int port, String asked, String granted, String expected) throws IOException {
        UpperProtocol protocol = analyze(Script.handshake(port, asked, granted))
                .connection(1)
                .handshake()
                .upperProtocol();

        assertThat(protocol == null ? null : protocol.describe())
                .isEqualTo(expected == null ? null : expected + " client read depth 2, server read depth 8");
    }
}
