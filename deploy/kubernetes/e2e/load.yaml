# deploy/e2e copies the lab's jar into this pod and runs it there. The image is only for its Java.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: load
  labels:
    app.kubernetes.io/name: load
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: load
  template:
    metadata:
      labels:
        app.kubernetes.io/name: load
        boardpool/client: "true"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: load
          image: boardpool:0.2.0
          command: [sleep, "86400"]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: load
  labels:
    app.kubernetes.io/name: load
spec:
  selector:
    app.kubernetes.io/name: load
  ports:
    - {name: plain, port: 8701}
    - {name: signed, port: 8702}
    - {name: added, port: 8703}
