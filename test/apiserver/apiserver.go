package apiserver

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// Server is a running etcd and kube-apiserver with Inlay's CRDs.
type Server struct {
	*kube.Cluster

	// Dir is a temporary directory that Stop deletes.
	Dir string

	// Binary builds cmd/inlay once and returns its path.
	Binary func() (string, error)

	env *envtest.Environment
}

// Start starts a server on the etcd that is quickest to get. Each of flags is a name and a value for kube-apiserver.
func Start(ctx context.Context, flags ...[2]string) (*Server, error) {
	etcd, err := programs.Find(ctx, "etcd")
	if err != nil {
		return nil, err
	}
	return StartOn(ctx, etcd, flags...)
}

// StartOn is Start on the etcd at a path.
func StartOn(ctx context.Context, etcd string, flags ...[2]string) (_ *Server, err error) {
	log.SetLogger(logr.Discard())
	s := &Server{env: &envtest.Environment{
		UseExistingCluster:       new(false),
		CRDDirectoryPaths:        []string{filepath.Join(shareddata.Root(), "manifests", "crds")},
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: kube.Timeout},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: kube.Timeout,
		ControlPlane:             envtest.ControlPlane{Etcd: &envtest.Etcd{}},
	}}
	s.Dir, err = os.MkdirTemp("", "inlay-apiserver-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = s.Stop() // The first error is the one that explains.
		}
	}()
	s.Binary = sync.OnceValues(func() (string, error) {
		return programs.Build(context.WithoutCancel(ctx), "./cmd/inlay", s.Dir)
	})

	apiServer := s.env.ControlPlane.GetAPIServer()
	apiServer.Path, err = programs.Find(ctx, "kube-apiserver")
	if err != nil {
		return nil, err
	}
	s.env.ControlPlane.Etcd.Path = etcd
	for _, path := range []*string{&s.env.ControlPlane.Etcd.Path, &apiServer.Path} {
		*path, err = programs.KillWithParent(*path, s.Dir)
		if err != nil {
			return nil, err
		}
	}
	apiServer.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	for _, flag := range flags {
		apiServer.Configure().Set(flag[0], flag[1])
	}
	if _, err := s.env.Start(); err != nil {
		return nil, err
	}
	s.Cluster, err = s.User("admin", "system:masters")
	return s, err
}

// User returns clients that act as the named user.
func (s *Server) User(name string, groups ...string) (*kube.Cluster, error) {
	user, err := s.env.AddUser(envtest.User{Name: name, Groups: groups}, nil)
	if err != nil {
		return nil, err
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(s.Dir, "kubeconfig-")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(kubeconfig)
	err = errors.Join(err, file.Close())
	if err != nil {
		return nil, err
	}
	return kube.Connect(file.Name())
}

// InstallCRDs installs the CRDs in files or directories, and waits until they are served.
func (s *Server) InstallCRDs(paths ...string) error {
	_, err := envtest.InstallCRDs(s.Config,
		envtest.CRDInstallOptions{Paths: paths, ErrorIfPathMissing: true, MaxTime: kube.Timeout})
	return err
}

// Stop ends the server and deletes its data.
func (s *Server) Stop() error {
	return errors.Join(s.env.Stop(), os.RemoveAll(s.Dir))
}
