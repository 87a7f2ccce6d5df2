package sidecar

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// layout is where a scheduler has its tenant file and its socket.
type layout struct {
	scheduler *corev1.Container
	file      corev1.VolumeMount
	// writable is about the volume; the scheduler's own mount of it may be read-only.
	writable bool
	// socket is nil if the socket shares the file's mount, or is on none that the agent can share.
	socket *corev1.VolumeMount
}

func locate(spec v1alpha1.ZuulTenantConfigSpec, pod *corev1.Pod) (layout, error) {
	scheduler, err := Scheduler(spec.Container, pod)
	if err != nil {
		return layout{}, err
	}
	file := mountOf(scheduler, spec.Path)
	switch {
	case file == nil:
		return layout{}, fmt.Errorf("%s is on no volume of container %q, "+
			"and a new volume could hide files of its image; "+
			"mount an emptyDir at %s, or correct spec.path", spec.Path, scheduler.Name, path.Dir(spec.Path))
	case path.Clean(file.MountPath) == spec.Path:
		return layout{}, fmt.Errorf("container %q mounts %s as a single file, which cannot be replaced atomically; "+
			"mount volume %q as a directory instead", scheduler.Name, spec.Path, file.Name)
	case file.SubPathExpr != "":
		return layout{}, fmt.Errorf("container %q mounts %s with subPathExpr, which the agent cannot follow; "+
			"use subPath", scheduler.Name, file.MountPath)
	}
	l := layout{scheduler: scheduler, file: *file, writable: writable(pod, file.Name)}
	socket := mountOf(scheduler, spec.Socket)
	if socket != nil && socket != file && socket.SubPathExpr == "" && writable(pod, socket.Name) {
		l.socket = socket
	}
	return l, nil
}

// Scheduler returns pod's scheduler container, given spec.container.
func Scheduler(name string, pod *corev1.Pod) (*corev1.Container, error) {
	containers := pod.Spec.Containers
	var names []string
	for _, c := range containers {
		names = append(names, c.Name)
	}
	wanted := []string{name}
	if name == "" {
		if len(containers) == 1 {
			return &containers[0], nil
		}
		wanted = []string{"zuul-scheduler", "scheduler"}
	}
	for _, name := range wanted {
		if i := slices.Index(names, name); i >= 0 {
			return &containers[i], nil
		}
	}
	return nil, fmt.Errorf("the pod has no container named %s; set spec.container to one of %s, "+
		"or narrow spec.selector",
		strings.Join(wanted, " or "), strings.Join(names, ", "))
}

// mountOf returns the innermost mount that file is on.
func mountOf(c *corev1.Container, file string) *corev1.VolumeMount {
	for dir := file; dir != path.Dir(dir); dir = path.Dir(dir) {
		for i, m := range c.VolumeMounts {
			if path.Clean(m.MountPath) == dir {
				return &c.VolumeMounts[i]
			}
		}
	}
	return nil
}

func writable(pod *corev1.Pod, volume string) bool {
	for _, v := range pod.Spec.Volumes {
		if v.Name != volume {
			continue
		}
		switch {
		case v.Secret != nil, v.ConfigMap != nil, v.Projected != nil, v.DownwardAPI != nil, v.Image != nil:
			return false
		case v.PersistentVolumeClaim != nil:
			return !v.PersistentVolumeClaim.ReadOnly
		case v.NFS != nil:
			return !v.NFS.ReadOnly
		case v.CSI != nil:
			return v.CSI.ReadOnly == nil || !*v.CSI.ReadOnly
		}
	}
	// A StatefulSet's template does not list the volumes that come from its claim templates.
	return true
}
