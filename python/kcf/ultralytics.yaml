# Any keyword of kcf.mot.Tracker may follow, such as `backend: cuda`.
tracker_type: kcf
