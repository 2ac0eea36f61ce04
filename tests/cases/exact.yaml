---
name: exact-000
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 20us, arrival: periodic, priority: 1, stages: [{kernel: k0, wcet: 5us, bcet: 4us}]}
  - {name: t1, period: 10us, jitter: 1us, arrival: periodic, priority: 3, stages: [{kernel: k0, wcet: 4us, bcet: 3us}]}
  - {name: t2, period: 20us, arrival: periodic, priority: 2, stages: [{kernel: k0, wcet: 4us, bcet: 3us}]}
---
name: exact-014
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 10us, arrival: periodic, priority: 3, stages: [{kernel: k0, wcet: 4us, bcet: 2us}]}
  - {name: t1, period: 10us, arrival: periodic, priority: 2, stages: [{kernel: k0, wcet: 3us, bcet: 3us}]}
  - {name: t2, period: 20us, jitter: 1us, arrival: periodic, priority: 1, stages: [{kernel: k0, wcet: 1us, bcet: 1us}]}
---
name: exact-048
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 10000us, deadline: 9789us, jitter: 62us, arrival: periodic, priority: 3, stages: [{kernel: k0, wcet: 500us, bcet: 210us}]}
  - {name: t1, period: 5000us, deadline: 3724us, jitter: 34us, arrival: periodic, priority: 5, stages: [{kernel: k0, wcet: 192us, bcet: 42us}]}
  - {name: t2, period: 100000us, deadline: 83212us, jitter: 36us, arrival: periodic, priority: 1, stages: [{kernel: k0, wcet: 530us, bcet: 260us}]}
  - {name: t3, period: 2000us, deadline: 1493us, jitter: 2us, arrival: periodic, priority: 7, stages: [{kernel: k0, wcet: 120us, bcet: 26us}]}
  - {name: t4, period: 20000us, deadline: 12483us, arrival: periodic, priority: 2, stages: [{kernel: k0, wcet: 499us, bcet: 134us}]}
  - {name: t5, period: 2000us, jitter: 1us, arrival: periodic, priority: 6, stages: [{kernel: k0, wcet: 150us, bcet: 132us}]}
  - {name: t6, period: 10000us, deadline: 6543us, jitter: 63us, arrival: periodic, priority: 4, stages: [{kernel: k0, wcet: 99us, bcet: 47us}]}
---
name: exact-102
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 50000us, arrival: periodic, priority: 3, stages: [{kernel: k0, wcet: 14450us, bcet: 13550us}]}
  - {name: t1, period: 200000us, arrival: periodic, priority: 1, stages: [{kernel: k0, wcet: 32500us, bcet: 19850us}]}
  - {name: t2, period: 100000us, arrival: periodic, priority: 2, stages: [{kernel: k0, wcet: 15750us, bcet: 14500us}]}
---
name: exact-142
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 50000us, deadline: 45650us, jitter: 1550us, arrival: periodic, offset: 25200us, priority: 3, stages: [{kernel: k0, wcet: 2150us, bcet: 1700us}]}
  - {name: t1, period: 200000us, deadline: 174550us, jitter: 1450us, arrival: periodic, offset: 183900us, priority: 1, stages: [{kernel: k0, wcet: 2300us, bcet: 1250us}]}
  - {name: t2, period: 10000us, deadline: 8600us, jitter: 150us, arrival: periodic, offset: 2900us, priority: 4, stages: [{kernel: k0, wcet: 2050us, bcet: 1900us}]}
  - {name: t3, period: 100000us, deadline: 93950us, jitter: 2000us, arrival: periodic, offset: 92000us, priority: 2, stages: [{kernel: k0, wcet: 1650us, bcet: 1250us}]}
---
name: exact-160
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 50000us, arrival: periodic, offset: 24500us, priority: 4, stages: [{kernel: k0, wcet: 3576us, bcet: 3564us}]}
  - {name: t1, period: 50000us, arrival: periodic, offset: 200us, priority: 6, stages: [{kernel: k0, wcet: 699us, bcet: 633us}]}
  - {name: t2, period: 200000us, arrival: periodic, offset: 55100us, priority: 2, stages: [{kernel: k0, wcet: 6723us, bcet: 5467us}]}
  - {name: t3, period: 200000us, arrival: periodic, offset: 107100us, priority: 3, stages: [{kernel: k0, wcet: 4696us, bcet: 4054us}]}
  - {name: t4, period: 10000us, arrival: periodic, offset: 2600us, priority: 7, stages: [{kernel: k0, wcet: 823us, bcet: 810us}]}
  - {name: t5, period: 50000us, arrival: periodic, offset: 6500us, priority: 5, stages: [{kernel: k0, wcet: 3463us, bcet: 2970us}]}
  - {name: t6, period: 200000us, arrival: periodic, offset: 155600us, priority: 1, stages: [{kernel: k0, wcet: 11506us, bcet: 11157us}]}
---
name: exact-224
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 10000us, jitter: 50us, arrival: periodic, priority: 6, stages: [{kernel: k0, wcet: 3499us, bcet: 2619us}]}
  - {name: t1, period: 50000us, jitter: 78us, arrival: periodic, priority: 2, stages: [{kernel: k0, wcet: 5891us, bcet: 4860us}]}
  - {name: t2, period: 40000us, jitter: 350us, arrival: periodic, priority: 4, stages: [{kernel: k0, wcet: 524us, bcet: 447us}]}
  - {name: t3, period: 45000us, jitter: 48us, arrival: periodic, priority: 3, stages: [{kernel: k0, wcet: 3765us, bcet: 3388us}]}
  - {name: t4, period: 75000us, jitter: 128us, arrival: periodic, priority: 1, stages: [{kernel: k0, wcet: 6990us, bcet: 5111us}]}
  - {name: t5, period: 25000us, jitter: 44us, arrival: periodic, priority: 5, stages: [{kernel: k0, wcet: 6038us, bcet: 2946us}]}
---
name: exact-238
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 15000us, jitter: 50us, arrival: periodic, priority: 5, stages: [{kernel: k0, wcet: 2400us, bcet: 2200us}]}
  - {name: t1, period: 15000us, jitter: 150us, arrival: periodic, priority: 6, stages: [{kernel: k0, wcet: 550us, bcet: 350us}]}
  - {name: t2, period: 25000us, jitter: 200us, arrival: periodic, priority: 3, stages: [{kernel: k0, wcet: 3550us, bcet: 1000us}]}
  - {name: t3, period: 80000us, jitter: 150us, arrival: periodic, priority: 1, stages: [{kernel: k0, wcet: 3750us, bcet: 1200us}]}
  - {name: t4, period: 40000us, jitter: 50us, arrival: periodic, priority: 2, stages: [{kernel: k0, wcet: 800us, bcet: 150us}]}
  - {name: t5, period: 25000us, arrival: periodic, priority: 4, stages: [{kernel: k0, wcet: 2300us, bcet: 1750us}]}
  - {name: t6, period: 10000us, jitter: 100us, arrival: periodic, priority: 7, stages: [{kernel: k0, wcet: 500us, bcet: 400us}]}
---
name: exact-252
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 80000us, deadline: 56963us, arrival: periodic, priority: 1, stages: [{kernel: k0, wcet: 10065us, bcet: 6045us}]}
  - {name: t1, period: 15000us, deadline: 10930us, arrival: periodic, priority: 5, stages: [{kernel: k0, wcet: 339us, bcet: 244us}]}
  - {name: t2, period: 20000us, deadline: 18212us, arrival: periodic, priority: 4, stages: [{kernel: k0, wcet: 1402us, bcet: 1338us}]}
  - {name: t3, period: 25000us, deadline: 18406us, arrival: periodic, priority: 3, stages: [{kernel: k0, wcet: 1427us, bcet: 885us}]}
  - {name: t4, period: 35000us, deadline: 24450us, arrival: periodic, priority: 2, stages: [{kernel: k0, wcet: 2276us, bcet: 1231us}]}
---
name: exact-268
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 30000us, jitter: 680us, arrival: periodic, offset: 24100us, priority: 4, stages: [{kernel: k0, wcet: 3139us, bcet: 3009us}]}
  - {name: t1, period: 25000us, jitter: 508us, arrival: periodic, offset: 23200us, priority: 5, stages: [{kernel: k0, wcet: 1195us, bcet: 141us}]}
  - {name: t2, period: 35000us, jitter: 67us, arrival: periodic, offset: 18000us, priority: 2, stages: [{kernel: k0, wcet: 648us, bcet: 129us}]}
  - {name: t3, period: 30000us, jitter: 36us, arrival: periodic, offset: 5400us, priority: 3, stages: [{kernel: k0, wcet: 1746us, bcet: 1033us}]}
  - {name: t4, period: 25000us, jitter: 507us, arrival: periodic, offset: 10600us, priority: 6, stages: [{kernel: k0, wcet: 1756us, bcet: 1351us}]}
  - {name: t5, period: 25000us, jitter: 965us, arrival: periodic, offset: 6400us, priority: 7, stages: [{kernel: k0, wcet: 130us, bcet: 75us}]}
  - {name: t6, period: 10000us, jitter: 479us, arrival: periodic, offset: 6000us, priority: 8, stages: [{kernel: k0, wcet: 1626us, bcet: 1310us}]}
  - {name: t7, period: 45000us, jitter: 1492us, arrival: periodic, offset: 36900us, priority: 1, stages: [{kernel: k0, wcet: 2495us, bcet: 1735us}]}
---
name: exact-284
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 75000us, arrival: periodic, offset: 12800us, priority: 1, stages: [{kernel: k0, wcet: 21440us, bcet: 13656us}]}
  - {name: t1, period: 30000us, arrival: periodic, offset: 16900us, priority: 3, stages: [{kernel: k0, wcet: 3715us, bcet: 1071us}]}
  - {name: t2, period: 40000us, arrival: periodic, offset: 4200us, priority: 2, stages: [{kernel: k0, wcet: 662us, bcet: 305us}]}
---
name: exact-298
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 35000us, jitter: 750us, arrival: periodic, offset: 13400us, priority: 3, stages: [{kernel: k0, wcet: 7300us, bcet: 6500us}]}
  - {name: t1, period: 55000us, jitter: 3550us, arrival: periodic, offset: 41500us, priority: 1, stages: [{kernel: k0, wcet: 900us, bcet: 800us}]}
  - {name: t2, period: 40000us, jitter: 5700us, arrival: periodic, offset: 37100us, priority: 2, stages: [{kernel: k0, wcet: 3900us, bcet: 3400us}]}
