package certs

import (
	"context"
	"errors"
	"fmt"

	cmv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// installation reads and writes the objects of one install, with no cache in between.
type installation struct {
	client    client.Client
	namespace string
}

func newClient(config *rest.Config) (client.Client, error) {
	scheme := runtime.NewScheme()
	err := errors.Join(corev1.AddToScheme(scheme), admissionv1.AddToScheme(scheme), cmv1.AddToScheme(scheme))
	if err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: scheme, FieldOwner: "inlay"})
}

// dnsName is the name that the API server expects in the certificate.
func (in installation) dnsName() string {
	return installName + "." + in.namespace + ".svc"
}

func (in installation) get(ctx context.Context, name string, obj client.Object) error {
	return in.client.Get(ctx, client.ObjectKey{Namespace: in.namespace, Name: name}, obj)
}

// createOrUpdate reads the named object into obj, calls change, and writes only if that made a difference.
// The chart's Service owns the object, so an uninstall takes it away.
func (in installation) createOrUpdate(ctx context.Context, name string, obj client.Object, change func() error) error {
	var service corev1.Service
	if err := in.get(ctx, installName, &service); err != nil {
		return err
	}
	obj.SetNamespace(in.namespace)
	obj.SetName(name)
	_, err := controllerutil.CreateOrUpdate(ctx, in.client, obj, func() error {
		owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID}
		obj.SetOwnerReferences([]metav1.OwnerReference{owner})
		return change()
	})
	return err
}

// activeMode is the mode in force and the Secret that holds its certificate.
type activeMode struct {
	mode   Mode
	secret string
}

func modeFromConfigMap(configMap *corev1.ConfigMap) activeMode {
	return activeMode{mode: Mode(configMap.Data["mode"]), secret: configMap.Data["secret"]}
}

func (c activeMode) writeTo(configMap *corev1.ConfigMap) {
	configMap.Data = map[string]string{"version": "1", "mode": string(c.mode), "secret": c.secret}
}

// resolveMode settles the mode and records it. Replicas that race end with the same answer,
// because the loser's write fails and it reads the ConfigMap on its next try.
func (in installation) resolveMode(ctx context.Context, o Options) (activeMode, error) {
	var configMap corev1.ConfigMap
	err := in.createOrUpdate(ctx, modeConfigMap, &configMap, func() (err error) {
		mode := o.mode
		if mode == Auto {
			mode, err = in.automaticMode(modeFromConfigMap(&configMap).mode)
			if err != nil {
				return err
			}
		}
		secrets := map[Mode]string{CertManager: certManagerSecret, SelfManaged: selfManagedSecret, Secret: o.secret}
		activeMode{mode, secrets[mode]}.writeTo(&configMap)
		return nil
	})
	if err != nil {
		return activeMode{}, fmt.Errorf("recording the certificate mode: %w", err)
	}
	return modeFromConfigMap(&configMap), nil
}

func (in installation) automaticMode(recorded Mode) (Mode, error) {
	if recorded == CertManager || recorded == SelfManaged {
		return recorded, nil
	}
	certificates := cmv1.SchemeGroupVersion.WithKind(cmv1.CertificateKind).GroupKind()
	_, err := in.client.RESTMapper().RESTMapping(certificates, "v1")
	if meta.IsNoMatchError(err) {
		return SelfManaged, nil
	}
	return CertManager, err
}
