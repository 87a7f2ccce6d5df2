package apiserver

import (
	"io"
	"net"
)

// balancer does what a Service does: it hands each new connection to the next replica that is ready.
type balancer struct {
	net.Listener
	replicas []*Replica
}

func newBalancer(replicas []*Replica) (*balancer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	b := &balancer{listener, replicas}
	go func() {
		for turn := 0; ; turn++ {
			caller, err := b.Accept()
			if err != nil {
				return
			}
			go b.forward(caller, turn)
		}
	}()
	return b, nil
}

func (b *balancer) forward(caller net.Conn, turn int) {
	defer caller.Close()
	for i := range b.replicas {
		replica := b.replicas[(turn+i)%len(b.replicas)]
		if !replica.serving.Load() {
			continue
		}
		backend, err := net.Dial("tcp", replica.address)
		if err != nil {
			continue
		}
		// However either side ends, the other must see the connection close.
		go func() {
			_, _ = io.Copy(backend, caller)
			backend.Close()
		}()
		_, _ = io.Copy(caller, backend)
		return
	}
}
