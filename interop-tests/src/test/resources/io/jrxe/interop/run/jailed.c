/* Changes its root once it has the device. Its context still works, but an event channel needs the run's directory. */
#include "endpoint.h"

int main(void)
{
    struct endpoint end = open_endpoint(4096);
    MUST(chroot("/usr") == 0);
    MUST(try_create_qp(&end));
    MUST(!ibv_create_comp_channel(end.context) && errno == ENODEV);
    return 0;
}
