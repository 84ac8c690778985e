/* Every file that a program writes for its user goes through here, and so never replaces one that
 * the user would miss: a file that the run read, or one of another type than the output's own. */
#ifndef SP_COMMON_OUTPUT_H
#define SP_COMMON_OUTPUT_H

#include "tools/common/base/file_type.h"
#include "tools/common/base/os.h"

/* Fails, unless build->force is set, if an output of that type may not replace what is at `path`.
 * Call it early too, so that no work is wasted. Reports are SP_TYPE_OTHER. */
sp_result sp_check_output(sp_build *build, const char *path, sp_file_type type);

/* Checks, and opens. After a success, write to output->stream and commit. */
sp_result sp_open_output(sp_build *build, const char *path, sp_file_type type, sp_output *output);
sp_result sp_commit_output(sp_build *build, const char *path, sp_output *output);

/* All three at once. The file is written whole or not at all. */
sp_result sp_write_output(sp_build *build, const char *path, sp_file_type type, sp_bytes bytes);

/* The error for an output that the system refused for `reason`. */
sp_result sp_fail_output(sp_build *build, const char *path, const char *reason);

#endif
