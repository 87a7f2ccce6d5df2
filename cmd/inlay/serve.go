package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/zapr"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/inlay-k8s/inlay/certs"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/connect"
	"github.com/inlay-k8s/inlay/internal/leader"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/admit"
	"github.com/inlay-k8s/inlay/internal/podconfig/controller"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/validate"
	"github.com/inlay-k8s/inlay/webhook"
)

// gcPercent is below Go's default of 100. Most of the heap is watched objects, which would else cost twice their size.
const gcPercent = 70

type server struct {
	kubeconfig, clientCAFile        string
	port                            int
	metricsAddress, healthAddress   string
	pprofAddress, logLevel          string
	shutdownDelay, revisionTTL      time.Duration
	podConfigs, zuul, guardPromises bool

	scope    podconfig.Scope
	plan     plan.Options
	certs    certs.Options
	promises webhook.PromiseOptions
}

func newServeCommand() *cobra.Command {
	var s server
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the webhooks and the controller",
		Long: `Serve runs the webhooks /mutate-pods, /validate-configs and /validate-promises, and the controller.
The chart runs it. Outside a cluster it needs only a kubeconfig and a certificate.`,
		Example: `  inlay serve --kubeconfig ~/.kube/config --cert-dir ./tls --port 9443`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&s.kubeconfig, "kubeconfig", "",
		"path of a kubeconfig; the default is kubectl's, or the pod's service account")
	flags.IntVar(&s.port, "port", 9443, "port of the webhooks")
	flags.StringVar(&s.clientCAFile, "client-ca-file", "",
		"accept only callers with a certificate from a CA in this PEM file")
	flags.StringVar(&s.metricsAddress, "metrics-address", "0", `address of /metrics; "0" is none`)
	flags.StringVar(&s.healthAddress, "health-address", "0", `address of /healthz and /readyz; "0" is none`)
	flags.StringVar(&s.pprofAddress, "pprof-address", "0",
		`address of /debug/pprof, which asks for no credentials; "0" is none`)
	flags.StringVar(&s.logLevel, "log-level", "info", "debug, info or error")
	flags.StringVar(&s.scope.Own, "namespace", "", "Inlay's own namespace, where the replicas elect a leader")
	flags.StringSliceVar(&s.scope.Only, "namespaces", nil, "work only in these namespaces")
	flags.BoolVar(&s.podConfigs, "pod-configs", true, "act on PodConfigs and, given --namespace, on ClusterPodConfigs")
	flags.BoolVar(&s.zuul, "zuul", true, "act on ZuulTenantConfigs")
	flags.BoolVar(&s.guardPromises, "promises", true, "guard Kratix Promises")
	flags.BoolVar(&s.plan.AllowHostPath, "allow-host-path", false, "let PodConfigs mount host paths")
	flags.DurationVar(&s.shutdownDelay, "shutdown-delay", 0,
		"how long to go on serving after SIGTERM, while the Service drops this replica")
	flags.DurationVar(&s.revisionTTL, "revision-ttl", 10*time.Minute, "how long a revision stays once it is unused")
	s.plan.BindFlags(flags)
	s.certs.BindFlags(flags)
	s.promises.BindFlags(flags)
	return cmd
}

func (s *server) run(ctx context.Context) error {
	logger, err := newLogger(s.logLevel)
	if err != nil {
		return cli.Usagef("--log-level: %v", err)
	}
	log.SetLogger(logger)
	klog.SetLogger(logger)
	slog.SetDefault(slog.New(logr.ToSlogHandler(logger)))
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}

	webhooks := webhook.NewServer(s.port)
	if s.clientCAFile != "" {
		if err := webhooks.RequireClientCertificates(s.clientCAFile); err != nil {
			return fmt.Errorf("--client-ca-file: %w", err)
		}
	}
	mgr, err := s.newManager(webhooks)
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() {
		logger.Info("Shutting down", "delay", s.shutdownDelay.String())
		webhooks.Drain()
		time.AfterFunc(s.shutdownDelay, stop)
	})
	logger.Info("Starting", "version", cli.Version())
	return mgr.Start(running)
}

func newLogger(level string) (logr.Logger, error) {
	config := zap.NewProductionConfig()
	config.DisableStacktrace, config.DisableCaller = true, true
	config.EncoderConfig.EncodeTime = zapcore.RFC3339TimeEncoder
	if err := config.Level.UnmarshalText([]byte(level)); err != nil {
		return logr.Logger{}, err
	}
	logger, err := config.Build()
	return zapr.NewLogger(logger), err
}

func (s *server) newManager(webhooks *webhook.Server) (manager.Manager, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = s.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	// Pods wait on these requests, so the API server's own fairness is the only limit. Warnings are about trial pods.
	config.QPS, config.WarningHandler, config.UserAgent = -1, rest.NoWarnings{}, "inlay/"+cli.Version()

	mgr, err := manager.New(config, manager.Options{
		Scheme:                 inputs.Scheme,
		Metrics:                metricsserver.Options{BindAddress: s.metricsAddress},
		HealthProbeBindAddress: s.healthAddress,
		PprofBindAddress:       s.pprofAddress,
		WebhookServer:          webhooks,
	})
	if err != nil {
		return nil, err
	}
	if s.scope.Own != "" {
		mgr, err = leader.Elect(mgr, s.scope.Own, "inlay")
		if err != nil {
			return nil, err
		}
	}
	credentials, err := s.certs.Setup(mgr, s.scope.Own)
	if err != nil {
		return nil, err
	}
	webhooks.UseCredentials(credentials)
	if s.guardPromises {
		if err := webhook.SetupPromises(mgr, s.promises); err != nil {
			return nil, err
		}
	}
	return mgr, errors.Join(
		s.addInjection(mgr),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("webhooks", mgr.GetWebhookServer().StartedChecker()),
	)
}

func (s *server) addInjection(mgr manager.Manager) error {
	var kinds []inputs.ConfigKind
	if s.podConfigs {
		kinds = append(kinds, inputs.PodConfigs)
	}
	if s.podConfigs && s.scope.Own != "" {
		kinds = append(kinds, inputs.ClusterPodConfigs)
	}
	if s.zuul {
		kinds = append(kinds, connect.ZuulTenantConfigs)
	}
	options := client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()}
	api, err := client.NewWithWatch(mgr.GetConfig(), options)
	if err != nil {
		return err
	}
	core, err := corev1client.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}

	cache := inputs.Watch(api, kinds, &s.scope)
	injector := &webhook.Injector{
		Admitter:  admit.New(cache, &s.plan),
		Validator: &validate.Validator{Cache: cache, Options: &s.plan, Scope: &s.scope},
	}
	injector.Register(mgr.GetWebhookServer())
	if len(kinds) == 0 {
		return nil
	}
	reconciler := &controller.Reconciler{
		Cache: cache, Options: &s.plan, Scope: &s.scope,
		Events: mgr.GetEventRecorder("inlay"), Logs: core, RevisionTTL: s.revisionTTL,
	}
	return errors.Join(reconciler.Setup(mgr), mgr.Add(cache), mgr.AddReadyzCheck("informers", cache.ReadyCheck))
}
