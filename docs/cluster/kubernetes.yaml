# Searches a base as an indexed Job, one part to each pod. It needs Kubernetes 1.29 or later.
# Set the image, the base and the number of parts, and then: kubectl apply -f kubernetes.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: lendwatt-parts
spec:
  # Every node writes here, so the storage class must allow that.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 2Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: lendwatt-base
spec:
  completionMode: Indexed
  # The number of parts. Kubernetes does not tell it to the pods, so JOB_COMPLETION_COUNT below must be the same.
  completions: 16
  parallelism: 4
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      # A pod that was evicted, or that saved and left early, has not failed. The next one goes on from its file.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      - action: Ignore
        onExitCodes:
          operator: In
          values: [75]
      # The arguments are wrong, and would be again.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: lendwatt
          # The one that you built from the Dockerfile and pushed, or a release's.
          image: lendwatt
          args: [base, search, "58", --out=/parts, --part=auto]
          env:
            - name: JOB_COMPLETION_COUNT
              value: "16"
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              # For CPUs alone, take this out, ask for more CPUs above, and add --backend=cpu and --threads to the args.
              nvidia.com/gpu: 1
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: parts
              mountPath: /parts
            - name: data
              mountPath: /data
      volumes:
        - name: parts
          persistentVolumeClaim:
            claimName: lendwatt-parts
        - name: data
          emptyDir: {}
