/* Preloaded, it makes every .mar file seem to be on NFS. */
#include <linux/magic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

__attribute__((visibility("default"))) int statfs(const char* file, struct statfs* buf) {
    const int result = (int)syscall(SYS_statfs, file, buf);
    if (result == 0 && strstr(file, ".mar") != NULL) {
        buf->f_type = NFS_SUPER_MAGIC;
    }
    return result;
}
