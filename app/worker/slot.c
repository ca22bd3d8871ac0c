#include "app/worker/slot.h"

#include "app/unit/result.h"
#include "app/worker/contract.h"
#include "kernels/backend.h"

/* A client keeps blocks for later tasks and never hashes them again. Removing a damaged one has it fetched anew,
 * where keeping it would fail every task that needs it. */
static bool read_block(Session *session, const char *logical_name, Hash name, Block *block, Error *error) {
    Path path;
    if (!gate_pass(&(Gate){session_proceed, session}, error) || !session_resolve(session, logical_name, &path, error))
        return false;
    if (block_read(block, path.text, name, error)) return true;
    if (session->client && error->kind == ERROR_DAMAGED) remove(path.text);
    return false;
}

bool slot_open(Slot *slot, Session *session, Error *error) {
    Path unit_path;
    return session_resolve(session, WORKER_UNIT_FILE, &unit_path, error) &&
           unit_read(&slot->unit, unit_path.text, error) &&
           read_block(session, WORKER_QUERY_FILE, slot->unit.query_block, &slot->query, error) &&
           read_block(session, WORKER_TARGET_FILE, slot->unit.target_block, &slot->target, error) &&
           session_resolve(session, WORKER_RESULT_FILE, &slot->result_path, error);
}

bool slot_has_result(const Slot *slot) {
    Result result = {0};
    Error ignored;
    bool found =
        result_read(&result, slot->result_path.text, &ignored) && hash_equal(result.info.unit, slot->unit.name);
    result_free(&result);
    return found;
}

void slot_close(Slot *slot) {
    block_free(&slot->query);
    block_free(&slot->target);
}
