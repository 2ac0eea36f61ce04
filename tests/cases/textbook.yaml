---
name: fp_preemptive-012
platform: ideal
policy: preemptive
tasks:
  - {name: t0, period: 21890us, deadline: 20831us, priority: 2, stages: [{kernel: k0, wcet: 1757us}]}
  - {name: t1, period: 15746us, deadline: 13021us, jitter: 187us, priority: 3, stages: [{kernel: k0, wcet: 199us}]}
  - {name: t2, period: 46969us, deadline: 39003us, priority: 1, stages: [{kernel: k0, wcet: 10869us}]}
  - {name: t3, period: 3605us, deadline: 3269us, jitter: 279us, priority: 4, stages: [{kernel: k0, wcet: 643us}]}
  - {name: t4, period: 2816us, deadline: 1409us, priority: 5, stages: [{kernel: k0, wcet: 34us}]}
---
name: fp_preemptive-084
platform: ideal
policy: preemptive
tasks:
  - {name: t0, period: 17709us, deadline: 16026us, jitter: 1284us, priority: 2, stages: [{kernel: k0, wcet: 5619us}]}
  - {name: t1, period: 2850us, deadline: 2253us, priority: 6, stages: [{kernel: k0, wcet: 343us}]}
  - {name: t2, period: 21081us, deadline: 13567us, jitter: 978us, priority: 3, stages: [{kernel: k0, wcet: 3141us}]}
  - {name: t3, period: 14022us, deadline: 11350us, priority: 4, stages: [{kernel: k0, wcet: 1801us}]}
  - {name: t4, period: 59260us, deadline: 39719us, jitter: 561us, priority: 1, stages: [{kernel: k0, wcet: 3743us}]}
  - {name: t5, period: 11274us, deadline: 10981us, jitter: 350us, priority: 5, stages: [{kernel: k0, wcet: 1063us}]}
  - {name: t6, period: 1825us, deadline: 1379us, jitter: 97us, priority: 7, stages: [{kernel: k0, wcet: 17us}]}
---
name: fp_preemptive-124
platform: ideal
policy: preemptive
tasks:
  - {name: t0, period: 2000us, deadline: 1420us, priority: 6, stages: [{kernel: k0, wcet: 410us}]}
  - {name: t1, period: 2000us, deadline: 1220us, priority: 7, stages: [{kernel: k0, wcet: 100us}]}
  - {name: t2, period: 4000us, deadline: 3650us, priority: 3, stages: [{kernel: k0, wcet: 500us}]}
  - {name: t3, period: 4000us, deadline: 2870us, priority: 4, stages: [{kernel: k0, wcet: 60us}]}
  - {name: t4, period: 4000us, deadline: 2560us, priority: 5, stages: [{kernel: k0, wcet: 690us}]}
  - {name: t5, period: 8000us, deadline: 5610us, priority: 2, stages: [{kernel: k0, wcet: 2490us}]}
  - {name: t6, period: 32000us, deadline: 30450us, priority: 1, stages: [{kernel: k0, wcet: 3880us}]}
---
name: fp_preemptive-182
platform: ideal
policy: preemptive
tasks:
  - {name: t0, period: 3000us, deadline: 3600us, priority: 3, stages: [{kernel: k0, wcet: 1600us}]}
  - {name: t1, period: 4400us, deadline: 6800us, priority: 1, stages: [{kernel: k0, wcet: 400us}]}
  - {name: t2, period: 3400us, deadline: 2400us, priority: 4, stages: [{kernel: k0, wcet: 200us}]}
  - {name: t3, period: 3200us, deadline: 6500us, priority: 2, stages: [{kernel: k0, wcet: 600us}]}
  - {name: t4, period: 3100us, deadline: 2100us, priority: 5, stages: [{kernel: k0, wcet: 100us}]}
---
name: fp_nonpreemptive-024
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 10us, deadline: 9us, priority: 6, stages: [{kernel: k0, wcet: 2us}]}
  - {name: t1, period: 56us, deadline: 41us, jitter: 2us, priority: 2, stages: [{kernel: k0, wcet: 7us}]}
  - {name: t2, period: 22us, deadline: 12us, priority: 5, stages: [{kernel: k0, wcet: 1us}]}
  - {name: t3, period: 34us, jitter: 3us, priority: 3, stages: [{kernel: k0, wcet: 2us}]}
  - {name: t4, period: 53us, deadline: 47us, jitter: 3us, priority: 1, stages: [{kernel: k0, wcet: 17us}]}
  - {name: t5, period: 14us, deadline: 13us, jitter: 1us, priority: 4, stages: [{kernel: k0, wcet: 4us}]}
---
name: fp_nonpreemptive-080
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 20381us, deadline: 10910us, priority: 4, stages: [{kernel: k0, wcet: 1519us}]}
  - {name: t1, period: 34405us, deadline: 17519us, priority: 1, stages: [{kernel: k0, wcet: 3429us}]}
  - {name: t2, period: 3438us, deadline: 3429us, priority: 7, stages: [{kernel: k0, wcet: 394us}]}
  - {name: t3, period: 23576us, deadline: 17485us, priority: 2, stages: [{kernel: k0, wcet: 460us}]}
  - {name: t4, period: 8119us, deadline: 5735us, priority: 6, stages: [{kernel: k0, wcet: 1497us}]}
  - {name: t5, period: 12382us, deadline: 9545us, priority: 5, stages: [{kernel: k0, wcet: 1228us}]}
  - {name: t6, period: 15147us, deadline: 14062us, priority: 3, stages: [{kernel: k0, wcet: 3593us}]}
---
name: fp_nonpreemptive-144
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 4500us, deadline: 3300us, priority: 4, stages: [{kernel: k0, wcet: 100us}]}
  - {name: t1, period: 5700us, deadline: 3700us, priority: 3, stages: [{kernel: k0, wcet: 1300us}]}
  - {name: t2, period: 3300us, priority: 5, stages: [{kernel: k0, wcet: 1000us}]}
  - {name: t3, period: 2000us, deadline: 1900us, priority: 7, stages: [{kernel: k0, wcet: 100us}]}
  - {name: t4, period: 6400us, deadline: 5500us, priority: 1, stages: [{kernel: k0, wcet: 300us}]}
  - {name: t5, period: 3200us, deadline: 2200us, priority: 6, stages: [{kernel: k0, wcet: 400us}]}
  - {name: t6, period: 5100us, priority: 2, stages: [{kernel: k0, wcet: 100us}]}
---
name: fp_nonpreemptive-198
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 16603us, deadline: 16286us, jitter: 997us, priority: 5, stages: [{kernel: k0, wcet: 7906us}]}
  - {name: t1, period: 11977us, deadline: 9562us, jitter: 367us, priority: 3, stages: [{kernel: k0, wcet: 764us}]}
  - {name: t2, period: 12003us, deadline: 8591us, jitter: 576us, priority: 1, stages: [{kernel: k0, wcet: 543us}]}
  - {name: t3, period: 20883us, deadline: 11486us, jitter: 273us, priority: 4, stages: [{kernel: k0, wcet: 1497us}]}
  - {name: t4, period: 17426us, deadline: 14190us, jitter: 829us, priority: 2, stages: [{kernel: k0, wcet: 4449us}]}
---
name: fp_segments-002
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 2000us, deadline: 4910us, priority: 4, stages: [{kernel: k0, wcet: 250us}, {kernel: k1, wcet: 410us}, {kernel: k2, wcet: 190us}]}
  - {name: t1, period: 4000us, deadline: 10980us, priority: 2, stages: [{kernel: k0, wcet: 40us}, {kernel: k1, wcet: 10us}]}
  - {name: t2, period: 4000us, deadline: 4710us, priority: 5, stages: [{kernel: k0, wcet: 30us}, {kernel: k1, wcet: 10us}, {kernel: k2, wcet: 20us}, {kernel: k3, wcet: 20us}]}
  - {name: t3, period: 4000us, deadline: 6570us, priority: 3, stages: [{kernel: k0, wcet: 60us}, {kernel: k1, wcet: 60us}, {kernel: k2, wcet: 110us}, {kernel: k3, wcet: 30us}, {kernel: k4, wcet: 190us}]}
  - {name: t4, period: 16000us, deadline: 17150us, priority: 1, stages: [{kernel: k0, wcet: 5620us}, {kernel: k1, wcet: 1260us}]}
---
name: fp_segments-070
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 14034us, deadline: 10112us, priority: 5, stages: [{kernel: k0, wcet: 203us}, {kernel: k1, wcet: 74us}, {kernel: k2, wcet: 136us}, {kernel: k3, wcet: 45us}]}
  - {name: t1, period: 11213us, deadline: 7153us, priority: 6, stages: [{kernel: k0, wcet: 911us}, {kernel: k1, wcet: 130us}, {kernel: k2, wcet: 146us}, {kernel: k3, wcet: 411us}, {kernel: k4, wcet: 899us}, {kernel: k5, wcet: 580us}]}
  - {name: t2, period: 14438us, deadline: 11216us, priority: 4, stages: [{kernel: k0, wcet: 1us}, {kernel: k1, wcet: 51us}, {kernel: k2, wcet: 6us}, {kernel: k3, wcet: 14us}, {kernel: k4, wcet: 11us}, {kernel: k5, wcet: 98us}]}
  - {name: t3, period: 27733us, deadline: 26514us, priority: 1, stages: [{kernel: k0, wcet: 180us}, {kernel: k1, wcet: 96us}, {kernel: k2, wcet: 699us}, {kernel: k3, wcet: 850us}, {kernel: k4, wcet: 555us}, {kernel: k5, wcet: 776us}]}
  - {name: t4, period: 26343us, deadline: 20021us, priority: 3, stages: [{kernel: k0, wcet: 3240us}]}
  - {name: t5, period: 31149us, deadline: 26106us, priority: 2, stages: [{kernel: k0, wcet: 11902us}]}
---
name: fp_segments-136
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 11575us, deadline: 8781us, priority: 8, stages: [{kernel: k0, wcet: 565us}, {kernel: k1, wcet: 655us}, {kernel: k2, wcet: 470us}]}
  - {name: t1, period: 26418us, deadline: 22563us, priority: 2, stages: [{kernel: k0, wcet: 171us}, {kernel: k1, wcet: 3us}]}
  - {name: t2, period: 19136us, deadline: 18655us, priority: 4, stages: [{kernel: k0, wcet: 1920us}, {kernel: k1, wcet: 170us}, {kernel: k2, wcet: 764us}]}
  - {name: t3, period: 17723us, deadline: 10037us, priority: 7, stages: [{kernel: k0, wcet: 96us}, {kernel: k1, wcet: 95us}, {kernel: k2, wcet: 261us}, {kernel: k3, wcet: 9us}, {kernel: k4, wcet: 93us}]}
  - {name: t4, period: 20589us, deadline: 16102us, priority: 5, stages: [{kernel: k0, wcet: 2251us}, {kernel: k1, wcet: 370us}, {kernel: k2, wcet: 270us}, {kernel: k3, wcet: 906us}, {kernel: k4, wcet: 1006us}]}
  - {name: t5, period: 34320us, deadline: 27934us, priority: 1, stages: [{kernel: k0, wcet: 138us}, {kernel: k1, wcet: 346us}, {kernel: k2, wcet: 187us}, {kernel: k3, wcet: 397us}, {kernel: k4, wcet: 13us}, {kernel: k5, wcet: 426us}]}
  - {name: t6, period: 22923us, deadline: 21502us, priority: 3, stages: [{kernel: k0, wcet: 1198us}, {kernel: k1, wcet: 229us}]}
  - {name: t7, period: 14294us, deadline: 13024us, priority: 6, stages: [{kernel: k0, wcet: 87us}, {kernel: k1, wcet: 1407us}, {kernel: k2, wcet: 290us}]}
---
name: fp_segments-164
platform: ideal
policy: non-preemptive
tasks:
  - {name: t0, period: 21404us, deadline: 37555us, priority: 1, stages: [{kernel: k0, wcet: 659us}, {kernel: k1, wcet: 289us}, {kernel: k2, wcet: 492us}, {kernel: k3, wcet: 1575us}, {kernel: k4, wcet: 425us}]}
  - {name: t1, period: 10515us, deadline: 6053us, jitter: 3us, priority: 5, stages: [{kernel: k0, wcet: 191us}, {kernel: k1, wcet: 872us}, {kernel: k2, wcet: 317us}, {kernel: k3, wcet: 151us}]}
  - {name: t2, period: 13043us, deadline: 28481us, priority: 2, stages: [{kernel: k0, wcet: 773us}, {kernel: k1, wcet: 31us}, {kernel: k2, wcet: 833us}, {kernel: k3, wcet: 1390us}]}
  - {name: t3, period: 14272us, deadline: 27465us, priority: 3, stages: [{kernel: k0, wcet: 274us}, {kernel: k1, wcet: 3949us}]}
  - {name: t4, period: 11611us, deadline: 27592us, jitter: 2370us, priority: 4, stages: [{kernel: k0, wcet: 1303us}, {kernel: k1, wcet: 485us}, {kernel: k2, wcet: 418us}]}
---
name: edf_preemptive-010
platform: ideal
policy: preemptive
order: edf
tasks:
  - {name: t0, period: 100000us, deadline: 74865us, jitter: 1289us, stages: [{kernel: k0, wcet: 9333us}]}
  - {name: t1, period: 50000us, deadline: 48415us, stages: [{kernel: k0, wcet: 17957us}]}
  - {name: t2, period: 20000us, deadline: 17148us, jitter: 1700us, stages: [{kernel: k0, wcet: 2863us}]}
  - {name: t3, period: 10000us, deadline: 8034us, jitter: 1659us, stages: [{kernel: k0, wcet: 72us}]}
  - {name: t4, period: 100000us, deadline: 85888us, jitter: 19448us, stages: [{kernel: k0, wcet: 7366us}]}
  - {name: t5, period: 200000us, deadline: 172028us, jitter: 23610us, stages: [{kernel: k0, wcet: 38554us}]}
---
name: edf_preemptive-058
platform: ideal
policy: preemptive
order: edf
tasks:
  - {name: t0, period: 13875us, deadline: 8823us, jitter: 428us, stages: [{kernel: k0, wcet: 1534us}]}
  - {name: t1, period: 20775us, deadline: 18757us, jitter: 1645us, stages: [{kernel: k0, wcet: 1266us}]}
  - {name: t2, period: 18474us, deadline: 14259us, jitter: 112us, stages: [{kernel: k0, wcet: 1201us}]}
  - {name: t3, period: 35011us, deadline: 31650us, stages: [{kernel: k0, wcet: 2359us}]}
  - {name: t4, period: 28325us, deadline: 26358us, jitter: 2385us, stages: [{kernel: k0, wcet: 1543us}]}
  - {name: t5, period: 13999us, deadline: 12886us, stages: [{kernel: k0, wcet: 2674us}]}
  - {name: t6, period: 18879us, deadline: 10804us, jitter: 272us, stages: [{kernel: k0, wcet: 2094us}]}
---
name: edf_preemptive-078
platform: ideal
policy: preemptive
order: edf
tasks:
  - {name: t0, period: 4400us, deadline: 7300us, jitter: 300us, stages: [{kernel: k0, wcet: 100us}]}
  - {name: t1, period: 2200us, deadline: 4500us, jitter: 300us, stages: [{kernel: k0, wcet: 200us}]}
  - {name: t2, period: 3800us, deadline: 8100us, jitter: 400us, stages: [{kernel: k0, wcet: 700us}]}
  - {name: t3, period: 1900us, deadline: 4200us, stages: [{kernel: k0, wcet: 100us}]}
  - {name: t4, period: 600us, deadline: 1800us, jitter: 100us, stages: [{kernel: k0, wcet: 200us}]}
---
name: edf_preemptive-140
platform: ideal
policy: preemptive
order: edf
tasks:
  - {name: t0, period: 34828us, deadline: 21476us, jitter: 2117us, stages: [{kernel: k0, wcet: 7013us}]}
  - {name: t1, period: 26098us, deadline: 47513us, jitter: 1926us, stages: [{kernel: k0, wcet: 3593us}]}
  - {name: t2, period: 33677us, deadline: 83989us, jitter: 1236us, stages: [{kernel: k0, wcet: 1989us}]}
  - {name: t3, period: 18345us, deadline: 16520us, jitter: 528us, stages: [{kernel: k0, wcet: 1723us}]}
  - {name: t4, period: 31131us, deadline: 91436us, stages: [{kernel: k0, wcet: 4728us}]}
---
name: edf_nonpreemptive-000
platform: ideal
policy: non-preemptive
order: edf
tasks:
  - {name: t0, period: 59986us, jitter: 496us, stages: [{kernel: k0, wcet: 418us}]}
  - {name: t1, period: 44684us, stages: [{kernel: k0, wcet: 1005us}]}
  - {name: t2, period: 3648us, stages: [{kernel: k0, wcet: 24us}]}
  - {name: t3, period: 10390us, jitter: 649us, stages: [{kernel: k0, wcet: 4799us}]}
  - {name: t4, period: 2060us, jitter: 128us, stages: [{kernel: k0, wcet: 726us}]}
---
name: edf_nonpreemptive-054
platform: ideal
policy: non-preemptive
order: edf
tasks:
  - {name: t0, period: 66842us, deadline: 54933us, stages: [{kernel: k0, wcet: 12590us}]}
  - {name: t1, period: 12526us, deadline: 12387us, stages: [{kernel: k0, wcet: 4712us}]}
  - {name: t2, period: 1130us, deadline: 810us, jitter: 64us, stages: [{kernel: k0, wcet: 438us}]}
  - {name: t3, period: 1347us, deadline: 955us, jitter: 82us, stages: [{kernel: k0, wcet: 72us}]}
---
name: edf_nonpreemptive-086
platform: ideal
policy: non-preemptive
order: edf
tasks:
  - {name: t0, period: 2000us, deadline: 2910us, stages: [{kernel: k0, wcet: 50us}]}
  - {name: t1, period: 5000us, deadline: 6170us, jitter: 140us, stages: [{kernel: k0, wcet: 470us}]}
  - {name: t2, period: 200000us, deadline: 475830us, jitter: 17870us, stages: [{kernel: k0, wcet: 13910us}]}
  - {name: t3, period: 2000us, deadline: 3140us, stages: [{kernel: k0, wcet: 290us}]}
  - {name: t4, period: 5000us, deadline: 9810us, jitter: 390us, stages: [{kernel: k0, wcet: 610us}]}
  - {name: t5, period: 5000us, deadline: 12660us, jitter: 110us, stages: [{kernel: k0, wcet: 60us}]}
  - {name: t6, period: 1000us, deadline: 2660us, jitter: 60us, stages: [{kernel: k0, wcet: 230us}]}
---
name: edf_nonpreemptive-130
platform: ideal
policy: non-preemptive
order: edf
tasks:
  - {name: t0, period: 4000us, deadline: 3980us, stages: [{kernel: k0, wcet: 1950us}]}
  - {name: t1, period: 16000us, deadline: 14250us, stages: [{kernel: k0, wcet: 4000us}]}
  - {name: t2, period: 16000us, deadline: 8940us, stages: [{kernel: k0, wcet: 2450us}]}
  - {name: t3, period: 16000us, deadline: 8580us, stages: [{kernel: k0, wcet: 1750us}]}
---
name: fifo-000
platform: ideal
policy: non-preemptive
order: fifo
tasks:
  - {name: t0, period: 1156us, deadline: 1030us, jitter: 78us, stages: [{kernel: k0, wcet: 22us}]}
  - {name: t1, period: 4064us, deadline: 3787us, jitter: 58us, stages: [{kernel: k0, wcet: 863us}]}
  - {name: t2, period: 18597us, deadline: 13577us, stages: [{kernel: k0, wcet: 272us}]}
  - {name: t3, period: 1063us, deadline: 1047us, jitter: 17us, stages: [{kernel: k0, wcet: 513us}]}
---
name: fifo-050
platform: ideal
policy: non-preemptive
order: fifo
tasks:
  - {name: t0, period: 8us, deadline: 17us, stages: [{kernel: k0, wcet: 2us}]}
  - {name: t1, period: 18us, deadline: 20us, jitter: 1us, stages: [{kernel: k0, wcet: 1us}]}
  - {name: t2, period: 20us, deadline: 38us, jitter: 1us, stages: [{kernel: k0, wcet: 1us}]}
  - {name: t3, period: 23us, deadline: 28us, stages: [{kernel: k0, wcet: 13us}]}
---
name: fifo-102
platform: ideal
policy: non-preemptive
order: fifo
tasks:
  - {name: t0, period: 56259us, deadline: 54864us, stages: [{kernel: k0, wcet: 7285us}]}
  - {name: t1, period: 70976us, deadline: 53992us, stages: [{kernel: k0, wcet: 1791us}]}
  - {name: t2, period: 1537us, deadline: 1499us, stages: [{kernel: k0, wcet: 106us}]}
  - {name: t3, period: 1873us, deadline: 1190us, stages: [{kernel: k0, wcet: 157us}]}
  - {name: t4, period: 19392us, deadline: 11739us, stages: [{kernel: k0, wcet: 6954us}]}
---
name: fifo-136
platform: ideal
policy: non-preemptive
order: fifo
tasks:
  - {name: t0, period: 38us, deadline: 34us, jitter: 3us, stages: [{kernel: k0, wcet: 6us}]}
  - {name: t1, period: 33us, deadline: 32us, jitter: 1us, stages: [{kernel: k0, wcet: 14us}]}
  - {name: t2, period: 40us, deadline: 35us, stages: [{kernel: k0, wcet: 1us}]}
  - {name: t3, period: 19us, deadline: 13us, jitter: 1us, stages: [{kernel: k0, wcet: 1us}]}
---
name: edf_segments-000
platform: ideal
policy: non-preemptive
order: edf
tasks:
  - {name: t0, period: 2300us, stages: [{kernel: k0, wcet: 500us}, {kernel: k1, wcet: 100us}, {kernel: k2, wcet: 200us}, {kernel: k3, wcet: 100us}, {kernel: k4, wcet: 100us}]}
  - {name: t1, period: 1600us, stages: [{kernel: k0, wcet: 100us}]}
  - {name: t2, period: 3300us, stages: [{kernel: k0, wcet: 100us}, {kernel: k1, wcet: 100us}]}
  - {name: t3, period: 1300us, stages: [{kernel: k0, wcet: 100us}, {kernel: k1, wcet: 100us}, {kernel: k2, wcet: 200us}]}
---
name: edf_segments-026
platform: ideal
policy: non-preemptive
order: edf
tasks:
  - {name: t0, period: 3400us, deadline: 5800us, stages: [{kernel: k0, wcet: 700us}, {kernel: k1, wcet: 100us}]}
  - {name: t1, period: 2200us, deadline: 3600us, stages: [{kernel: k0, wcet: 100us}, {kernel: k1, wcet: 100us}, {kernel: k2, wcet: 100us}, {kernel: k3, wcet: 100us}, {kernel: k4, wcet: 100us}, {kernel: k5, wcet: 100us}]}
  - {name: t2, period: 800us, deadline: 1300us, stages: [{kernel: k0, wcet: 100us}]}
  - {name: t3, period: 800us, deadline: 1600us, stages: [{kernel: k0, wcet: 100us}]}
  - {name: t4, period: 3200us, deadline: 7500us, stages: [{kernel: k0, wcet: 100us}]}
---
name: edf_segments-044
platform: ideal
policy: non-preemptive
order: edf
tasks:
  - {name: t0, period: 30048us, deadline: 25908us, stages: [{kernel: k0, wcet: 448us}, {kernel: k1, wcet: 983us}, {kernel: k2, wcet: 1524us}, {kernel: k3, wcet: 444us}, {kernel: k4, wcet: 115us}]}
  - {name: t1, period: 19139us, deadline: 12675us, stages: [{kernel: k0, wcet: 1052us}, {kernel: k1, wcet: 420us}, {kernel: k2, wcet: 1643us}, {kernel: k3, wcet: 1432us}, {kernel: k4, wcet: 332us}, {kernel: k5, wcet: 1260us}]}
  - {name: t2, period: 29854us, deadline: 24971us, stages: [{kernel: k0, wcet: 129us}, {kernel: k1, wcet: 105us}, {kernel: k2, wcet: 419us}, {kernel: k3, wcet: 325us}]}
  - {name: t3, period: 22729us, deadline: 19233us, stages: [{kernel: k0, wcet: 489us}, {kernel: k1, wcet: 798us}]}
---
name: edf_segments-072
platform: ideal
policy: non-preemptive
order: edf
tasks:
  - {name: t0, period: 100000us, deadline: 96961us, stages: [{kernel: k0, wcet: 360us}, {kernel: k1, wcet: 1643us}, {kernel: k2, wcet: 161us}, {kernel: k3, wcet: 132us}]}
  - {name: t1, period: 2000us, deadline: 1146us, stages: [{kernel: k0, wcet: 33us}, {kernel: k1, wcet: 248us}, {kernel: k2, wcet: 318us}, {kernel: k3, wcet: 86us}, {kernel: k4, wcet: 89us}]}
  - {name: t2, period: 2000us, deadline: 1593us, stages: [{kernel: k0, wcet: 113us}, {kernel: k1, wcet: 107us}, {kernel: k2, wcet: 18us}, {kernel: k3, wcet: 287us}]}
  - {name: t3, period: 100000us, deadline: 84336us, stages: [{kernel: k0, wcet: 1825us}, {kernel: k1, wcet: 1153us}]}
