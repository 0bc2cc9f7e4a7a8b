package io.jrxe.properties.delivery;

import io.jrxe.properties.delivery.model.Service;
import io.jrxe.properties.world.Flaw;
import io.jrxe.properties.world.QpName;
import io.jrxe.properties.world.Size;
import io.jrxe.properties.world.Step;
import io.jrxe.properties.world.Verb;
import io.jrxe.properties.world.Work;
import io.jrxe.properties.world.World;
import io.jrxe.verbs.QpType;
import java.util.ArrayList;
import java.util.List;

/**
 * A world whose pairs of QPs each have a service. Each device has one SRQ and one CQ.
 *
 * @param room the length of every receive
 * @param stock how many receives each QP posts before the script begins
 */
public record DeliveryWorld(World world, List<Service> services, int room, int stock) {
    static final int MAX_PAIRS = 3;

    public DeliveryWorld {
        services = services.subList(0, world.connections().size());
        List<Step> steps = new ArrayList<>();
        for (Step step : world.steps()) {
            steps.add(
                    step instanceof Step.Post post
                            ? suit(
                                    post,
                                    services.get(post.qp().connection()).type(),
                                    world.connections()
                                            .get(post.qp().connection())
                                            .mtu(),
                                    room)
                            : step);
        }
        world = world.with(steps);
    }

    Service service(QpName qp) {
        return services.get(qp.connection());
    }

    boolean has(Class<? extends Step> kind) {
        return world.steps().stream().anyMatch(kind::isInstance);
    }

    @Override
    public String toString() {
        return "%s, each QP with %d receives of %d B\n%s".formatted(services, stock, room, world);
    }

    /** UD has only SENDs, and RC makes no mistakes here. */
    private static Step suit(Step.Post post, QpType type, int mtu, int room) {
        Work work = post.work();
        boolean reliable = type == QpType.RC;
        Size size = reliable && work.size().at(mtu) > room ? new Size(0, room) : work.size();
        Verb verb = type == QpType.UD ? Verb.SEND : work.verb();
        return new Step.Post(
                post.qp(),
                new Work(
                        verb,
                        size,
                        work.offset(),
                        work.pieces(),
                        work.options(),
                        reliable ? Flaw.NONE : work.flaw(),
                        work.key()),
                Math.min(post.times(), 6));
    }
}
