package apptest

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Connect opens a connection of the test's own, which is closed when the test ends.
func (in *Installation) Connect() *pgx.Conn {
	in.t.Helper()
	return in.connect(in.DatabaseURL)
}

// ConnectToEachNode is [Installation.Connect] for the coordinator and each worker, or for the only server.
func (in *Installation) ConnectToEachNode() (conns []*pgx.Conn) {
	in.t.Helper()
	for _, node := range in.nodes {
		conns = append(conns, in.connect(node))
	}
	return conns
}

// SQL runs one statement, and scans its first row into the targets if there are any.
func (in *Installation) SQL(statement string, into ...any) {
	in.t.Helper()
	in.sqlOn(in.DatabaseURL, statement, into...)
}

// SQLOnEachNode runs a statement on the coordinator and each worker, or on the only server.
func (in *Installation) SQLOnEachNode(statement string) {
	in.t.Helper()
	for _, node := range in.nodes {
		in.sqlOn(node, statement)
	}
}

func (in *Installation) connect(url string) *pgx.Conn {
	in.t.Helper()
	conn, err := pgx.Connect(context.Background(), url)
	if err != nil {
		in.t.Fatal(err)
	}
	in.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (in *Installation) sqlOn(url, statement string, into ...any) {
	in.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		in.t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if len(into) == 0 {
		_, err = conn.Exec(ctx, statement)
	} else {
		err = conn.QueryRow(ctx, statement).Scan(into...)
	}
	if err != nil {
		in.t.Fatalf("%s: %v", statement, err)
	}
}
