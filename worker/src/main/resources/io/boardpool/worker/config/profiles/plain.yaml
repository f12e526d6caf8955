# Any API, as a shared budget and a proxy. Nothing is polled, and the limits are the operator's to give.
profile: 1
