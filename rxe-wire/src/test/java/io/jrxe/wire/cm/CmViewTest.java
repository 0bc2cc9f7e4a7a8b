package io.jrxe.wire.cm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.wire.IpAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CmViewTest {
    @ParameterizedTest
    @EnumSource
    void noTwoFieldsOfAMessageOverlapOrReachItsPrivateData(CmType type) {
        List<CmField> fields =
                Stream.of(CmField.values()).filter(field -> field.isIn(type)).toList();
        for (CmField field : fields) {
            CmView view = CmView.begin(ByteBuffer.allocate(CmView.LENGTH + 3), 3, type, 9)
                    .set(field, -1);

            assertThat(Long.bitCount(view.get(field))).isEqualTo(field.bits());
            assertThat(fields.stream().filter(other -> view.get(other) != 0)).containsExactly(field);
            assertThat(view.privateData()).isEqualTo(ByteBuffer.allocate(type.privateDataLength()));
        }
    }

    @Test
    void aRequestHasTheSpecifiedBytes() {
        ByteBuffer buffer = ByteBuffer.allocate(CmView.LENGTH);
        CmView.begin(buffer, 0, CmType.REQ, 0x1122)
                .set(CmField.STARTING_PSN, 0xABCDEF)
                .set(CmField.LOCAL_CM_TIMEOUT, 20)
                .set(CmField.RETRY_COUNT, 7)
                .gids(IpAddress.ipv4(1), IpAddress.ipv4(2));

        assertThat(buffer.getInt(0)).isEqualTo(0x0107_0203);
        assertThat(buffer.getShort(16)).isEqualTo((short) 0x10);
        assertThat(buffer.getInt(24 + 44)).isEqualTo(0xABCD_EFA7);
        assertThat(CmView.of(buffer, 0, CmView.LENGTH).transactionId()).isEqualTo(0x1122);
        assertThat(CmView.of(buffer, 0, CmView.LENGTH).remoteGid()).isEqualTo(IpAddress.ipv4(2));
        assertThat(CmView.of(buffer, 0, CmView.LENGTH - 1)).isNull();
        assertThat(CmView.of(buffer.put(1, (byte) 3), 0, CmView.LENGTH)).isNull();
    }

    @Test
    void aVendorsIdAndOptionsLieWhereLinuxPutsThem() {
        ByteBuffer request = ByteBuffer.allocate(CmView.LENGTH);
        ByteBuffer reply = ByteBuffer.allocate(CmView.LENGTH);
        CmView.begin(request, 0, CmType.REQ, 0).vendor(0x0A0B0C, 0x89AB_CDEF);
        CmView view = CmView.begin(reply, 0, CmType.REP, 0).vendor(0x0A0B0C, 7);

        assertThat(request.getInt(20)).isEqualTo(0x89AB_CDEF);
        assertThat(request.getInt(24 + 4)).isEqualTo(0x0A0B0C);
        assertThat(new byte[] {reply.get(24 + 15), reply.get(24 + 19), reply.get(24 + 23)})
                .containsExactly(0x0A, 0x0B, 0x0C);
        assertThat(view.vendorId()).isEqualTo(0x0A0B0C);
        assertThat(view.vendorOptions()).isEqualTo(7);
    }
}
