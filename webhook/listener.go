package webhook

import (
	"net"
	"slices"
	"sync"
)

// fairListener keeps at most limit connections open. Past that it closes the oldest connection of the client
// address that has the most, so a pod that holds connections open cannot lock the API server out.
type fairListener struct {
	net.Listener
	limit int

	mu sync.Mutex
	// byClient holds each address's connections, oldest first.
	byClient map[string][]*trackedConn
	open     int
}

func newFairListener(listener net.Listener, limit int) *fairListener {
	return &fairListener{Listener: listener, limit: limit, byClient: map[string][]*trackedConn{}}
}

func (l *fairListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	client, _, _ := net.SplitHostPort(conn.RemoteAddr().String()) // Addresses with no host count as one client.
	tracked := &trackedConn{Conn: conn, listener: l, client: client}
	if excess := l.add(tracked); excess != nil {
		_ = excess.Close() // Its handler may have closed it meanwhile.
	}
	return tracked, nil
}

// add returns the connection to close, if there is now one too many.
func (l *fairListener) add(conn *trackedConn) *trackedConn {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byClient[conn.client] = append(l.byClient[conn.client], conn)
	l.open++
	if l.open <= l.limit {
		return nil
	}
	var most []*trackedConn
	for _, conns := range l.byClient {
		if len(conns) > len(most) {
			most = conns
		}
	}
	return most[0]
}

func (l *fairListener) remove(conn *trackedConn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	conns := l.byClient[conn.client]
	i := slices.Index(conns, conn)
	if i < 0 {
		return
	}
	l.open--
	if len(conns) == 1 {
		delete(l.byClient, conn.client)
		return
	}
	l.byClient[conn.client] = slices.Delete(conns, i, i+1)
}

// trackedConn leaves its listener's count when it is closed.
type trackedConn struct {
	net.Conn
	listener *fairListener
	client   string
}

func (c *trackedConn) Close() error {
	c.listener.remove(c)
	return c.Conn.Close()
}
