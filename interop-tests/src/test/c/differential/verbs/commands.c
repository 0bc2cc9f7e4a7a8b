/* Commands written to the device by hand, with headers that libibverbs would never build. */
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/control_kit.h"

static uint64_t response[64];

struct plain {
    struct ib_uverbs_cmd_hdr header;
    uint64_t response;
    uint8_t rest[48];
};

struct extended {
    struct ib_uverbs_cmd_hdr header;
    struct ib_uverbs_ex_cmd_hdr more;
    uint32_t comp_mask, reserved;
};

static int send_command(struct ibv_context *context, const void *command, size_t size)
{
    return write(context->cmd_fd, command, size) < 0 ? errno : 0;
}

static int send_plain(struct ibv_context *context, uint32_t number, int in_words, int out_words, size_t size)
{
    struct plain command = {{number, in_words, out_words}, (uintptr_t)response, {PORT}};
    return send_command(context, &command, size);
}

/* A command that exists finds its body missing. */
SCENARIO(numbers)
{
    struct ibv_context *context = open_device();
    for (uint32_t number = 0; number < 64; number++)
        observe_error(text("%u", number), send_plain(context, number, 2, 0, 8));
    struct extended flow = {.header = {IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_FLOW, 1, 0}};
    observe_error("an extended one", send_command(context, &flow, sizeof flow));
    observe_error("255", send_plain(context, 255, 2, 0, 8));
    observe_error("256", send_plain(context, 256, 2, 0, 8));
    observe_error("an unknown flag", send_plain(context, 1 << 30 | IB_USER_VERBS_CMD_QUERY_PORT, 6, 10, 24));
}

SCENARIO(plain_header)
{
    enum { QUERY = IB_USER_VERBS_CMD_QUERY_PORT };
    struct ibv_context *context = open_device();
    observe_error("right", send_plain(context, QUERY, 6, 10, 24));
    observe_error("empty", send_plain(context, QUERY, 6, 10, 0));
    observe_error("cut short", send_plain(context, QUERY, 6, 10, 7));
    observe_error("shorter than it says", send_plain(context, QUERY, 6, 10, 20));
    observe_error("longer than it says", send_plain(context, QUERY, 6, 10, 28));
    observe_error("a short body", send_plain(context, QUERY, 5, 10, 20));
    observe_error("a long body", send_plain(context, QUERY, 8, 10, 32));
    observe_error("little room", send_plain(context, QUERY, 6, 9, 24));
    observe_error("no room", send_plain(context, QUERY, 6, 0, 24));
    observe_error("much room", send_plain(context, QUERY, 6, 100, 24));
    observe_error("a second context", send_plain(context, IB_USER_VERBS_CMD_GET_CONTEXT, 4, 2, 16));
    observe_success("reading the device", read(context->cmd_fd, response, 8) >= 0);
}

static struct extended query_device(int out_words)
{
    return (struct extended){
        .header = {IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, 1, out_words},
        .more = {.response = (uintptr_t)response},
    };
}

SCENARIO(extended_header)
{
    struct ibv_context *context = open_device();
    struct extended command = query_device(38);
    observe_error("cut short", send_command(context, &command, 16));
    command.header.in_words = 2;
    observe_error("shorter than it says", send_command(context, &command, sizeof command));
    command = query_device(38);
    command.more.cmd_hdr_reserved = 1;
    observe_error("a reserved field", send_command(context, &command, sizeof command));
    command = query_device(38);
    command.more.response = 0;
    observe_error("room at no address", send_command(context, &command, sizeof command));
    command = query_device(38);
    command.comp_mask = 1;
    observe_error("an unknown option", send_command(context, &command, sizeof command));

    static const int rooms[] = {0, 22, 23, 30, 38, 60};
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        struct ib_uverbs_ex_query_device_resp answer;
        memset(response, 0, sizeof response);
        command = query_device(rooms[i]);
        int error = send_command(context, &command, sizeof command);
        memcpy(&answer, response, sizeof answer);
        observe(text("room for %d words", rooms[i]), "%s, %u B", error_name(error), answer.response_length);
    }
}

/* What ibv_advise_mr sends in rdma-core 65. Older providers refuse the call by themselves. */
SCENARIO(advice)
{
    struct ibv_pd *pd = open_domain();
    struct ibv_sge range = {0};
    const struct ib_uverbs_attr arguments[] = {
        {.attr_id = UVERBS_ATTR_ADVISE_MR_PD_HANDLE, .data = pd->handle},
        {.attr_id = UVERBS_ATTR_ADVISE_MR_ADVICE, .len = sizeof(uint64_t)},
        {.attr_id = UVERBS_ATTR_ADVISE_MR_FLAGS, .len = sizeof(uint32_t)},
        {.attr_id = UVERBS_ATTR_ADVISE_MR_SGE_LIST, .len = sizeof range, .data = (uintptr_t)&range},
    };
    struct ib_uverbs_ioctl_hdr *call = calloc(1, sizeof *call + sizeof arguments);
    MUST(call);
    call->length = sizeof *call + sizeof arguments;
    call->object_id = UVERBS_OBJECT_MR;
    call->method_id = UVERBS_METHOD_ADVISE_MR;
    call->driver_id = RDMA_DRIVER_RXE;
    call->num_attrs = COUNT_OF(arguments);
    memcpy(call->attrs, arguments, sizeof arguments);
    observe_success("prefetching", ioctl(pd->context->cmd_fd, RDMA_VERBS_IOCTL, call) == 0);
    free(call);
}
