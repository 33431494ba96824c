/* Whole files and directories. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"
#include "base/strv.h"

/* Appends all that `fd` gives to `out`. Fails with EFBIG past `max_bytes`. */
int file_read_fd(int fd, size_t max_bytes, struct buf *out, struct error *err);
/* A file's text without its last newline, or NULL with `err` set. For our own and kernel files. */
char *file_read(const char *path, struct error *err);

/* Like write(), but goes on until everything is written. */
int file_write_all(int fd, const void *bytes, size_t length);
/* Writes to a file that exists, in one call, as the kernel's control files need. */
int file_put(const char *path, const char *text, struct error *err);
/* Creates or replaces a file in one move. With `durable`, it also survives a power cut. */
int file_replace(const char *path, const char *text, mode_t mode, bool durable, struct error *err);
/* Like rename(), but it survives a power cut. */
int file_move(const char *from, const char *to, struct error *err);

/* Makes a directory and those above it. New ones get `mode`, less the umask. */
int file_make_dirs(const char *path, mode_t mode, struct error *err);
/* Leaves it to its owner, and lets one other user read and run or enter it. It takes POSIX ACLs. */
int file_admit(const char *path, uid_t uid, struct error *err);
/* The names in a directory, apart from "." and "..". */
int file_list_dir(const char *path, struct strv *names, struct error *err);
/* Removes a directory that holds only files. */
int file_remove_dir(const char *path, struct error *err);

/* All of `path` before its last component. */
char *file_parent(const char *path);
/* `path`, taken from the working directory if it is relative; NULL with `err` set. */
char *file_absolute(const char *path, struct error *err);

/*
 * Opens a job's output file for appending, making its directory too if need be. Returns it, or -1.
 */
int file_open_output(const char *path, bool truncate, struct error *err);
