package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"

	"github.com/pkg/sftp"
)

func (r *remote) withFiles(ctx context.Context, work func(filesystem) error) error {
	return use(ctx, r, func(l *link) (filesystem, error) {
		client, err := r.sftpClient(ctx, l)
		list := func(names []string) (string, error) { return r.output(ctx, l, `ls -ldn -- "$@"`, names...) }
		return remoteFiles{client, list}, err
	}, work)
}

// sftpClient returns the link's one client, which it starts if none answers.
func (r *remote) sftpClient(ctx context.Context, l *link) (_ *sftp.Client, err error) {
	// It is tried outside the lock, or every read of a file would wait a round trip for each before it.
	l.filesMu.Lock()
	known := l.files
	l.filesMu.Unlock()
	if known != nil {
		if _, err := known.Getwd(); err == nil {
			return known, nil
		}
	}

	l.filesMu.Lock()
	defer l.filesMu.Unlock()
	if l.files != nil && l.files != known {
		return l.files, nil // another caller has just started it
	}
	if r.sudo != nil {
		l.files, err = r.sftpUnderSudo(ctx, l)
	} else {
		l.files, err = r.sftpSubsystem(ctx, l)
	}
	return l.files, err
}

func (r *remote) sftpSubsystem(ctx context.Context, l *link) (*sftp.Client, error) {
	// sshd starts the subsystem through the login's shell. An account that may run no commands can still have it.
	shell, err := r.loginShell(ctx, l)
	if err != nil {
		return nil, err
	}
	client, err := sftp.NewClient(l.Client)
	switch {
	case err == nil:
		return client, nil
	case shell.refusal != nil:
		return nil, shell.refusal
	case shell.printed != "":
		return nil, r.startupError(fmt.Sprintf("prints %s, which breaks SFTP", excerpt(shell.printed)))
	}
	return nil, fmt.Errorf("start SFTP on %s, which sshd_config must offer as a Subsystem: %w", r.target.address(), err)
}

// sftpServerFolders are where Red Hat, Debian, Solaris, SUSE, BSD and AIX keep sftp-server.
const sftpServerFolders = "/usr/libexec/openssh:/usr/lib/openssh:/usr/lib/ssh:/usr/libexec/ssh:/usr/libexec:/usr/sbin"

// sftpUnderSudo runs the server itself, since sshd would run it as the login.
func (r *remote) sftpUnderSudo(ctx context.Context, l *link) (*sftp.Client, error) {
	s, err := r.startScript(ctx, l, `PATH=$PATH:$1; cd /; type sftp-server >/dev/null 2>&1 || exit; report ready; exec sftp-server 2>/dev/null`, sftpServerFolders)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, s.kill)()
	_, event, err := s.next()
	if err == nil && event != ready {
		err = fmt.Errorf("`sudo_user` needs OpenSSH's sftp-server, which %s has neither on sudo's PATH nor in %s. Install it", r.target.address(), sftpServerFolders)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	client, err := sftp.NewClientPipe(s.output, struct {
		io.Writer
		io.Closer
	}{s.input, s.session})
	if err != nil {
		return nil, fmt.Errorf("start sftp-server as %s on %s: %w", r.sudo.user, r.target.address(), err)
	}
	return client, nil
}

type remoteFiles struct {
	*sftp.Client
	// longListing runs ls -l.
	longListing func(names []string) (string, error)
}

// plainListing is how ls -l begins for a file with one name. An ACL or a security label adds a mark to the mode.
var plainListing = regexp.MustCompile(`(?m)^-[-rwxsStTl]{9} +1 `)

// arePlain asks ls, since SFTP shows neither links nor ACLs.
func (f remoteFiles) arePlain(names ...string) bool {
	listing, err := f.longListing(names)
	return err == nil && len(plainListing.FindAllString(listing, -1)) == len(names)
}

// explain adds to SFTP's bare "Failure", which is all that it says of a full disk.
func (f remoteFiles) explain(name string, err error) error {
	if status, ok := errors.AsType[*sftp.StatusError](err); !ok || status.FxCode() != sftp.ErrSSHFxFailure {
		return err
	}
	cause := "the host gave no reason, which usually means that the disk or the user's quota is full"
	if disk, err := f.StatVFS(path.Dir(name)); err == nil {
		cause += fmt.Sprintf(" (the file system has %d KiB and %d inodes free)", (disk.Bavail*disk.Frsize)>>10, disk.Favail)
	}
	return fmt.Errorf("%s: %w", cause, err)
}

func (f remoteFiles) open(name string, flags int, _ fs.FileMode) (file, error) {
	opened, err := f.OpenFile(name, flags)
	return remoteFile{opened}, err
}

func (f remoteFiles) list(folder string) ([]string, error) { return fileNames(f.ReadDir(folder)) }

func (remoteFiles) ownerOf(info fs.FileInfo) owner {
	stat := info.Sys().(*sftp.FileStat)
	return owner{int(stat.UID), int(stat.GID)}
}

type remoteFile struct{ *sftp.File }

// Sync is an extension of SFTP that not every server has.
func (f remoteFile) Sync() error {
	err := f.File.Sync()
	if status, ok := errors.AsType[*sftp.StatusError](err); ok && status.FxCode() == sftp.ErrSSHFxOpUnsupported {
		return nil
	}
	return err
}
