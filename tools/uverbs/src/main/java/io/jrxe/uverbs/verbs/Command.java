package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.Reply;
import io.jrxe.uverbs.abi.Request;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.abi.XrcNote;

/** One command: its fields, and where its response goes. */
final class Command {
    private static final int EXTENDED = 0x8000_0000;

    final int number;
    /** An extended command has other sizes in its header, and more fields at the end of its structures. */
    final boolean extended;

    /** Whether the shim has found the pages that it registers usable. */
    final boolean pagesChecked;

    final Fields in;
    final XrcNote xrc;
    final Reply reply;
    final long responseAddress;

    private final int room;
    private final int providerRoom;

    Command(Request request, Reply reply) {
        this.pagesChecked = request.kind() == Request.Kind.WRITE_CHECKED;
        this.in = request.body();
        this.xrc = request.note();
        this.reply = reply;
        int word = in.u32();
        this.number = word & ~EXTENDED;
        this.extended = word != number;
        this.room = in.skip(2).u16() * (extended ? 8 : 4);
        this.responseAddress = extended || room > 0 ? in.u64() : 0;
        this.providerRoom = extended ? in.skip(2).u16() * 8 : 0;
        in.skip(extended ? 4 : 0);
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
}
