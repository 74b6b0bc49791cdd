import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Mailbox from "effect/Mailbox"
import * as Stream from "effect/Stream"

interface Flight<P, A, E> {
  readonly parts: Array<P>
  readonly listeners: Set<Mailbox.Mailbox<P>>
  readonly result: Deferred.Deferred<A, E>
  readonly abandoned: Deferred.Deferred<void>
}

type Listener<P> = (part: P) => Effect.Effect<void>

/**
 * Merges concurrent work that has the same key. Every caller hears each part, from the first on, and the work stops
 * only when its last caller has left.
 */
export const sharedWork = <P, A, E>() => {
  const flights = new Map<string, Flight<P, A, E>>()

  const forget = (key: string, flight: Flight<P, A, E>) => {
    if (flights.get(key) === flight) flights.delete(key)
  }

  const launch = <R>(key: string, flight: Flight<P, A, E>, work: (publish: Listener<P>) => Effect.Effect<A, E, R>) =>
    work((part) =>
      Effect.sync(() => {
        flight.parts.push(part)
        for (const listener of flight.listeners) listener.unsafeOffer(part)
      })
    ).pipe(
      Effect.raceFirst(Effect.zipRight(Deferred.await(flight.abandoned), Effect.interrupt)),
      Effect.interruptible,
      Effect.exit,
      Effect.flatMap((exit) => {
        forget(key, flight)
        const ends = Array.from(flight.listeners, (listener) => listener.end)
        return Effect.all([Deferred.done(flight.result, exit), ...ends])
      }),
      Effect.forkDaemon
    )

  return <R>(key: string, work: (publish: Listener<P>) => Effect.Effect<A, E, R>, onPart: Listener<P>) =>
    Effect.gen(function* () {
      const mailbox = yield* Mailbox.make<P>()
      const own: Flight<P, A, E> = {
        parts: [],
        listeners: new Set(),
        result: yield* Deferred.make<A, E>(),
        abandoned: yield* Deferred.make<void>()
      }
      const join = Effect.suspend(() => {
        const flight = flights.get(key) ?? own
        flights.set(key, flight)
        flight.listeners.add(mailbox)
        for (const part of flight.parts) mailbox.unsafeOffer(part)
        return Effect.as(flight === own ? launch(key, flight, work) : Effect.void, flight)
      })
      const follow = (flight: Flight<P, A, E>) =>
        Effect.zipRight(Stream.runForEach(Mailbox.toStream(mailbox), onPart), Deferred.await(flight.result))
      const leave = (flight: Flight<P, A, E>) =>
        Effect.suspend(() => {
          flight.listeners.delete(mailbox)
          if (flight.listeners.size > 0) return Effect.void
          forget(key, flight)
          return Effect.zipRight(Deferred.succeed(flight.abandoned, undefined), Effect.exit(flight.result))
        })
      return yield* Effect.acquireUseRelease(join, follow, leave)
    })
}
