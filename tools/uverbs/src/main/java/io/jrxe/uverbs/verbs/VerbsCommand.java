package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.ShimReply;
import io.jrxe.uverbs.abi.ShimRequest;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.abi.XrcNote;
import io.jrxe.uverbs.client.RefusedCall;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;

/** One command whose header is sound: its fields, and where its response goes. */
final class VerbsCommand {
    private static final int EXTENDED = 0x8000_0000;
    private static final int HIGHEST_NUMBER = 0xFF;
    private static final int HEADER_BYTES = 8;

    final CommandType type;
    /** An extended command has other sizes in its header, and more fields at the end of its structures. */
    final boolean extended;

    /** Whether the shim has found the pages that it registers usable. */
    final boolean pagesChecked;

    final Fields in;
    final XrcNote xrc;
    final ShimReply reply;
    final long responseAddress;

    private final int room;
    private final int providerRoom;

    VerbsCommand(ShimRequest request, ShimReply reply) {
        this.in = request.body();
        this.xrc = request.note();
        this.pagesChecked = request.kind() == ShimRequest.Kind.WRITE_CHECKED;
        this.reply = reply;
        int word = in.u32();
        int inWords = in.u16();
        int outWords = in.u16();
        this.extended = (word & EXTENDED) != 0;
        this.type = typeOf(word & ~EXTENDED, extended);
        if (extended) {
            this.room = outWords * Long.BYTES;
            this.responseAddress = in.u64();
            int stated = (inWords + in.u16()) * Long.BYTES;
            this.providerRoom = in.u16() * Long.BYTES;
            require(in.u32() == 0, Errno.EINVAL, "sets a reserved field");
            require(stated == in.remaining(), Errno.EINVAL, "is not as long as its header says");
            require(responseAddress != 0 && room > 0, Errno.EINVAL, "has no place for its response");
        } else {
            this.room = outWords * Integer.BYTES;
            this.providerRoom = 0;
            int stated = inWords * Integer.BYTES - HEADER_BYTES;
            require(stated == in.remaining(), Errno.EINVAL, "is not as long as its header says");
            require(stated >= type.requestBytes, Errno.ENOSPC, "is cut short");
            require(room >= type.responseBytes, Errno.ENOSPC, "has too little room for its response");
            this.responseAddress = type.responseBytes > 0 ? in.u64() : 0;
        }
    }

    void respond(Struct response) {
        reply.store(responseAddress, room, response);
    }

    /** The provider's part follows the core's. An extended response also says how long it is. */
    void respond(Struct core, Struct provider) {
        if (extended) {
            respond(core.u32(0).u32(core.size() + 4));
            reply.store(responseAddress + room, providerRoom, provider);
        } else {
            respond(core.add(provider));
        }
    }

    int room() {
        return room;
    }

    private void require(boolean sound, Errno errno, String fault) {
        if (!sound) {
            throw new RefusedCall(type.call, new VerbsException(errno, "the command " + fault));
        }
    }

    private static CommandType typeOf(int number, boolean extended) {
        CommandType type = CommandType.numbered(number)
                .orElseThrow(() -> new RefusedCall(
                        "uverbs command " + number,
                        new VerbsException(
                                number > HIGHEST_NUMBER ? Errno.EINVAL : Errno.EOPNOTSUPP,
                                "the device does not offer it")));
        if (extended && !type.hasExtendedForm()) {
            throw new RefusedCall(
                    type.call, new VerbsException(Errno.EOPNOTSUPP, "the device does not offer its extensions"));
        }
        return type;
    }
}
