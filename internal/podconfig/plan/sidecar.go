package plan

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

func (p *Plan) planSidecar() {
	if p.Zuul == nil {
		return
	}
	id := p.Zuul.ID
	if p.Findings.Add(p.Zuul.Findings...); p.Zuul.Findings.Refused() {
		return
	}
	addition, err := sidecar.For(p.Zuul.Zuul, p.typed(), p.options.Image)
	if err != nil {
		p.Findings.Refuse(id, "spec", err.Error())
		return
	}
	for _, warning := range addition.Warnings {
		p.Findings.Warn(id, "spec", warning)
	}

	clash := func(what, name string) {
		p.Findings.Refuse(id, "spec", fmt.Sprintf("the pod has a %s of its own named %q; rename it", what, name))
	}
	for _, v := range addition.Volumes {
		if p.volume(v.Name) != nil {
			clash("volume", v.Name)
		}
		p.volumes = append(p.volumes, decode[volume](encodeAPI(&v)))
	}
	if p.hasContainer(addition.Container.Name) {
		clash("container", addition.Container.Name)
	}
	scheduler := slices.IndexFunc(p.targets, func(t target) bool { return t.Name == addition.Scheduler })
	for _, m := range addition.Mounts {
		p.targets[scheduler].mountEarly(decode[mount](encodeAPI(&m)))
	}
	p.last = []entry{{addition.Container.Name, encodeAPI(&addition.Container)}}
	p.zuulDigest = addition.Identity
}

func (p *Plan) hasContainer(name string) bool {
	return slices.ContainsFunc(p.targets, func(t target) bool { return t.Name == name }) ||
		slices.ContainsFunc(p.first, func(e entry) bool { return e.key == name })
}

// typed returns what is known of the pod, with the mounts planned so far.
func (p *Plan) typed() *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Volumes:               decode[[]corev1.Volume](encode(&p.volumes)),
		SecurityContext:       decode[*corev1.PodSecurityContext](p.pod.Spec.SecurityContext),
		ShareProcessNamespace: &p.pod.Spec.ShareProcesses,
	}}
	for _, t := range p.targets {
		c := decode[corev1.Container](encode(&container{Name: t.Name, Mounts: t.mounts, SecurityContext: t.SecurityContext}))
		if t.init {
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, c)
		} else {
			pod.Spec.Containers = append(pod.Spec.Containers, c)
		}
	}
	return pod
}
