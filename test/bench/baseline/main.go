package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"flag"
	"io"
	"log"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

func main() {
	port := flag.Int("port", 9443, "port on 127.0.0.1")
	certDir := flag.String("cert-dir", "", "directory of tls.crt and tls.key")
	patch := flag.String("patch", "", "JSON patch with which /fixed answers")
	flag.Parse()
	ctrllog.SetLogger(logr.Discard())

	server := webhook.NewServer(webhook.Options{
		Host: "127.0.0.1", Port: *port, CertDir: *certDir,
		TLSOpts: []func(*tls.Config){func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} }},
	})
	server.Register("/defaulter", admission.WithDefaulter(scheme.Scheme, defaulter{}))
	server.Register("/floor", admit(""))
	encoded := base64.StdEncoding.EncodeToString([]byte(*patch))
	server.Register("/fixed", admit(`,"patchType":"JSONPatch","patch":"`+encoded+`"`))
	if err := server.Start(signals.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// admit does not parse the review. The API server writes the request's uid before any other.
func admit(members string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(body)
		body.Reset()
		if _, err := body.ReadFrom(r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_, uid, _ := bytes.Cut(body.Bytes(), []byte(`"uid":"`))
		uid, _, _ = bytes.Cut(uid, []byte(`"`))
		reply := `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview",` +
			`"response":{"uid":"` + string(uid) + `","allowed":true` + members + `}}`
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
		_, _ = io.WriteString(w, reply) // A client that has gone reports that itself.
	}
}

type defaulter struct{}

func (defaulter) Default(_ context.Context, pod *corev1.Pod) error {
	secret := func(name string) corev1.Volume {
		source := &corev1.SecretVolumeSource{SecretName: name, DefaultMode: new(int32(0o444))}
		return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: source}}
	}
	ca := corev1.Volume{Name: "inlay-ca"}
	ca.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "corp-ca"}}
	pod.Spec.Volumes = append(pod.Spec.Volumes, ca, secret("inlay-shop-conf"), secret("inlay-policy"))

	for i := range pod.Spec.Containers {
		mounts := &pod.Spec.Containers[i].VolumeMounts
		for _, mount := range []corev1.VolumeMount{
			{Name: "inlay-ca", MountPath: "/etc/ssl/corp", ReadOnly: true},
			{Name: "inlay-shop-conf", MountPath: "/etc/shop/shop.conf", SubPath: "content", ReadOnly: true},
			{Name: "inlay-policy", MountPath: "/etc/shop/policy.yaml", SubPath: "content", ReadOnly: true},
		} {
			at := slices.IndexFunc(*mounts, func(m corev1.VolumeMount) bool { return m.MountPath == mount.MountPath })
			if at >= 0 {
				(*mounts)[at] = mount
			} else {
				*mounts = append(*mounts, mount)
			}
		}
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "example.org/injected", "true")
	return nil
}
