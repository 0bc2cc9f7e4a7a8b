package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.AhAttributes;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.client.Headroom;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.XrcDomain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Protection domains, XRC domains and address handles. */
final class DomainCommands {
    private static final int O_CREAT = 0x40;
    private static final int O_EXCL = 0x80;

    private DomainCommands() {}

    static void allocatePd(VerbsContext context, VerbsCommand command) {
        command.respond(new Struct().u32(context.handles.add(context.device.verbs.allocPd())));
    }

    static void deallocatePd(VerbsContext context, VerbsCommand command) {
        int handle = command.in.u32();
        context.pd(handle).close();
        context.handles.remove(handle);
    }

    /** Work requests name it by its handle too. That is never 0, which would send the provider down an older path. */
    static void createAh(VerbsContext context, VerbsCommand command) {
        ProtectionDomain pd = context.pd(command.in.skip(8).u32());
        AddressVector peer = context.device.addressVector(AhAttributes.read(command.in.skip(4)));
        int handle = context.handles.add(pd.createAh(peer));
        command.respond(new Struct().u32(handle), new Struct().u32(handle).zeros(4));
    }

    static void destroyAh(VerbsContext context, VerbsCommand command) {
        int handle = command.in.u32();
        context.addressHandle(handle).close();
        context.handles.remove(handle);
    }

    static void openXrcd(VerbsContext context, VerbsCommand command) {
        int descriptor = command.in.u32();
        int flags = command.in.u32();
        XrcDomain.Open how = XrcDomain.Open.EXISTING;
        if ((flags & O_CREAT) != 0) {
            how = (flags & O_EXCL) != 0 ? XrcDomain.Open.CREATE_NEW : XrcDomain.Open.CREATE;
        }
        if (descriptor != -1) {
            Headroom.requireDescriptors(1);
        }
        Device device = context.device.verbs;
        XrcDomain domain = descriptor == -1 ? device.openXrcd() : device.openXrcd(inodeOf(context, descriptor), how);
        int handle = context.handles.add(domain);
        context.domainFiles.keep(handle, context.client.procFile("fd/" + descriptor));
        command.respond(new Struct().u32(handle));
    }

    static void closeXrcd(VerbsContext context, VerbsCommand command) {
        int handle = command.in.u32();
        context.xrcDomain(handle).close();
        context.domainFiles.release(handle);
        context.handles.remove(handle);
    }

    private static String inodeOf(VerbsContext context, int descriptor) {
        try {
            Path file = context.client.procFile("fd/" + descriptor);
            return "file "
                    + Files.readAttributes(file, BasicFileAttributes.class).fileKey();
        } catch (IOException e) {
            throw new VerbsException(Errno.EBADF, "descriptor " + descriptor + " is not open");
        }
    }
}
