package host

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"terraform-provider-goldengate/internal/deployment"
)

const (
	// newFileMode is narrowed by the umask.
	newFileMode fs.FileMode = 0o666
	privateMode fs.FileMode = 0o600
	maxLinks    int         = 16
)

// filesystem is the local one, or SFTP.
type filesystem interface {
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	ReadLink(name string) (string, error)
	Remove(name string) error
	// PosixRename replaces the target.
	PosixRename(from, to string) error
	// open gives a file that it creates the mode, where it can choose.
	open(name string, flags int, mode fs.FileMode) (file, error)
	// arePlain is true only if each file is seen to have one name, and no access but by its mode and owner.
	arePlain(names ...string) bool
	list(folder string) ([]string, error)
	ownerOf(info fs.FileInfo) owner
	// explain adds the likely cause to the failure of a write, if that gives none.
	explain(name string, err error) error
}

type file interface {
	io.ReadWriteCloser
	io.ReaderAt
	io.WriterAt
	Truncate(size int64) error
	Stat() (fs.FileInfo, error)
	Chmod(mode fs.FileMode) error
	Chown(uid, gid int) error
	Sync() error
}

type owner struct{ uid, gid int }

func onFiles[T any](ctx context.Context, m machine, what string, use func(filesystem) (T, error)) (T, error) {
	return call(ctx, m, what, func(ctx context.Context) (value T, err error) {
		err = m.withFiles(ctx, func(files filesystem) (err error) {
			if value, err = use(files); err != nil {
				return fmt.Errorf("%s: %w", what, err)
			}
			return nil
		})
		return value, err
	})
}

func (m machine) ListFiles(ctx context.Context, folder string) ([]string, error) {
	return onFiles(ctx, m, "list "+folder, func(files filesystem) ([]string, error) { return files.list(folder) })
}

// entry is what os and sftp have in common when they list a folder.
type entry interface {
	Name() string
	IsDir() bool
}

func fileNames[E entry](entries []E, err error) ([]string, error) {
	var names []string
	for _, e := range entries {
		if !e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names, err
}

func (m machine) ReadFile(ctx context.Context, name string) ([]byte, bool, error) {
	reader := machine{transport: m.transport, slots: m.readSlots}
	content, err := onFiles(ctx, reader, "read "+name, func(files filesystem) ([]byte, error) { return read(files, name) })
	return content, content != nil, err
}

func (m machine) WriteFile(ctx context.Context, name string, content []byte) error {
	if len(content) > deployment.MaxFileBytes {
		return fmt.Errorf("write %s: %w", name, errTooLarge)
	}
	_, err := onFiles(ctx, m, "write "+name, func(files filesystem) (struct{}, error) {
		return struct{}{}, files.explain(name, replace(files, name, content))
	})
	return err
}

func (m machine) DeleteFile(ctx context.Context, name string) error {
	_, err := onFiles(ctx, m, "delete "+name, func(files filesystem) (struct{}, error) {
		info, err := find(files, name)
		if info != nil {
			err = files.Remove(name)
		}
		clearDrafts(files, name)
		return struct{}{}, err
	})
	return err
}

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", deployment.MaxFileBytes>>20)

// find returns nil for a file that is proven missing. A missing folder proves nothing: it may be mistyped, or not mounted.
func find(files filesystem, name string) (fs.FileInfo, error) {
	info, err := files.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		folder, _ := path.Split(name)
		if _, err := files.Stat(folder + "."); err != nil {
			return nil, fmt.Errorf("cannot open its folder. Check `home`: %w", err)
		}
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	return info, nil
}

// read returns nil only for a missing file.
func read(files filesystem, name string) ([]byte, error) {
	if info, err := find(files, name); info == nil {
		return nil, err
	}
	f, err := files.open(name, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // removed just now, as by another resource of the same apply
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, deployment.MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > deployment.MaxFileBytes {
		return nil, errTooLarge
	}
	return content, nil
}

func replace(files filesystem, name string, content []byte) error {
	name, err := followLinks(files, name)
	if err != nil {
		return err
	}
	old, err := find(files, name)
	if err != nil {
		return err
	}
	clearDrafts(files, name)
	folder, base := path.Split(name)
	draft := folder + "." + base + "." + rand.Text() + ".tmp"
	drafting.Store(draft, true)
	defer drafting.Delete(draft)
	mode := newFileMode
	if old != nil {
		mode = privateMode
	}
	f, err := files.open(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("cannot create a file in its folder, which replacing it in one step needs: %w", err)
	}
	// The draft counts too, since it may have taken an ACL from the folder.
	if old != nil && !files.arePlain(name, draft) {
		if err := errors.Join(f.Close(), files.Remove(draft)); err != nil {
			return err
		}
		return overwrite(files, name, int(old.Size()), content)
	}
	if err = errors.Join(fill(files, f, old, content), f.Close()); err == nil {
		err = files.PosixRename(draft, name)
	}
	if err != nil {
		_ = files.Remove(draft) // the first failure is the one to tell
	}
	return err
}

// overwrite keeps the file itself, and so all that a new one would lose. It grows the file with empty
// lines first and trims it last, so that neither a full disk nor a cut between its writes leaves a mix of old and new.
func overwrite(files filesystem, name string, oldSize int, content []byte) (err error) {
	f, err := files.open(name, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("it may have an ACL or a hard link, which only a write in place keeps, so it is unchanged. Let this login write to it: %w", err)
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	emptyLines := func(count int) []byte { return bytes.Repeat([]byte("\n"), max(count, 0)) }
	if _, err := f.WriteAt(emptyLines(len(content)-oldSize), int64(oldSize)); err != nil {
		return errors.Join(err, f.Truncate(int64(oldSize)))
	}
	if _, err := f.WriteAt(slices.Concat(content, emptyLines(oldSize-len(content))), 0); err != nil {
		return err
	}
	if err := f.Truncate(int64(len(content))); err != nil {
		return err
	}
	return f.Sync()
}

var (
	// draftName has the file's name, and then what rand.Text gives.
	draftName = regexp.MustCompile(`^\.(.+)\.[A-Z2-7]{26,}\.tmp$`)
	// drafting holds the path of each draft that this process is writing.
	drafting sync.Map
)

// clearDrafts removes what earlier writes of a file left when they were cut short. Another process
// that is writing it then fails, where with a shared name it could put a half-written draft in place.
func clearDrafts(files filesystem, name string) {
	folder, base := path.Split(name)
	names, _ := files.list(folder + ".") // a draft that stays does no harm
	for _, other := range names {
		_, busy := drafting.Load(folder + other)
		if match := draftName.FindStringSubmatch(other); match != nil && match[1] == base && !busy {
			_ = files.Remove(folder + other)
		}
	}
}

// fill sets the owner and mode first, so that the content is never more widely readable than it was.
func fill(files filesystem, draft file, old fs.FileInfo, content []byte) error {
	if old != nil {
		created, err := draft.Stat()
		if err != nil {
			return err
		}
		if want := files.ownerOf(old); files.ownerOf(created) != want {
			if err := draft.Chown(want.uid, want.gid); err != nil {
				return fmt.Errorf("it belongs to user %d and group %d, which this login cannot keep, so it is unchanged. Log in as its owner, or name that in `ssh.sudo_user`: %w",
					want.uid, want.gid, err)
			}
		}
		if err := draft.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	if _, err := draft.Write(content); err != nil {
		return err
	}
	return draft.Sync()
}

// followLinks does not clean the path, since ".." after a linked folder is for the host to resolve.
func followLinks(files filesystem, name string) (string, error) {
	for range maxLinks {
		info, err := files.Lstat(name)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode()&fs.ModeSymlink == 0 {
			return name, nil
		}
		if err != nil {
			return "", err
		}
		target, err := files.ReadLink(name)
		if err != nil {
			return "", err
		}
		if !IsAbsolute(target) {
			folder, _ := path.Split(name)
			target = folder + target
		}
		name = target
	}
	return "", fmt.Errorf("it leads through more than %d symbolic links", maxLinks)
}

// IsAbsolute reports whether a path is absolute on this machine, or on one reached over SSH.
func IsAbsolute(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }
