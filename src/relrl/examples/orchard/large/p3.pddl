(define (problem large-3)
  (:domain orchard)
  (:objects
    tree1 tree2 tree3 tree4 tree5 tree6 tree7 tree8 tree9 tree10 tree11 tree12 tree13 tree14 tree15
    tree16 tree17 tree18 tree19 tree20 tree21 tree22 tree23 tree24 tree25 tree26 tree27 tree28
    tree29 tree30 - tree
    apple1 apple2 apple3 apple4 apple5 apple6 apple7 apple8 apple9 apple10 apple11 apple12 apple13
    apple14 apple15 apple16 apple17 apple18 apple19 apple20 apple21 apple22 apple23 apple24 apple25
    apple26 apple27 apple28 apple29 apple30 apple31 apple32 apple33 apple34 apple35 apple36 apple37
    apple38 apple39 apple40 apple41 apple42 apple43 apple44 apple45 apple46 apple47 apple48 apple49
    apple50 apple51 apple52 apple53 apple54 apple55 apple56 apple57 apple58 apple59 apple60 apple61
    apple62 apple63 apple64 apple65 apple66 apple67 apple68 apple69 apple70 apple71 apple72 apple73
    apple74 apple75 apple76 apple77 apple78 apple79 apple80 apple81 apple82 apple83 apple84 apple85
    apple86 apple87 apple88 apple89 apple90 apple91 apple92 apple93 apple94 apple95 apple96 apple97
    apple98 apple99 apple100 apple101 apple102 apple103 apple104 apple105 apple106 apple107 apple108
    apple109 apple110 apple111 apple112 apple113 apple114 apple115 apple116 apple117 apple118
    apple119 apple120 - fruit)
  (:init
    (at barn)
    (hangs apple1 tree26) (hangs apple2 tree20) (hangs apple3 tree18) (hangs apple4 tree19)
    (hangs apple5 tree10) (hangs apple6 tree15) (hangs apple7 tree3) (hangs apple8 tree20)
    (hangs apple9 tree26) (hangs apple10 tree13) (hangs apple11 tree11) (hangs apple12 tree19)
    (hangs apple13 tree8) (hangs apple14 tree10) (hangs apple15 tree6) (hangs apple16 tree7)
    (hangs apple17 tree27) (hangs apple18 tree6) (hangs apple19 tree2) (hangs apple20 tree20)
    (hangs apple21 tree22) (hangs apple22 tree9) (hangs apple23 tree16) (hangs apple24 tree3)
    (hangs apple25 tree3) (hangs apple26 tree22) (hangs apple27 tree25) (hangs apple28 tree5)
    (hangs apple29 tree29) (hangs apple30 tree5) (hangs apple31 tree30) (hangs apple32 tree2)
    (hangs apple33 tree27) (hangs apple34 tree3) (hangs apple35 tree29) (hangs apple36 tree23)
    (hangs apple37 tree30) (hangs apple38 tree27) (hangs apple39 tree18) (hangs apple40 tree22)
    (hangs apple41 tree13) (hangs apple42 tree27) (hangs apple43 tree23) (hangs apple44 tree17)
    (hangs apple45 tree9) (hangs apple46 tree17) (hangs apple47 tree26) (hangs apple48 tree8)
    (hangs apple49 tree28) (hangs apple50 tree7) (hangs apple51 tree29) (hangs apple52 tree22)
    (hangs apple53 tree19) (hangs apple54 tree27) (hangs apple55 tree14) (hangs apple56 tree19)
    (hangs apple57 tree9) (hangs apple58 tree15) (hangs apple59 tree16) (hangs apple60 tree22)
    (hangs apple61 tree21) (hangs apple62 tree23) (hangs apple63 tree30) (hangs apple64 tree26)
    (hangs apple65 tree12) (hangs apple66 tree3) (hangs apple67 tree11) (hangs apple68 tree20)
    (hangs apple69 tree4) (hangs apple70 tree16) (hangs apple71 tree19) (hangs apple72 tree21)
    (hangs apple73 tree11) (hangs apple74 tree28) (hangs apple75 tree7) (hangs apple76 tree8)
    (hangs apple77 tree1) (hangs apple78 tree24) (hangs apple79 tree9) (hangs apple80 tree4)
    (hangs apple81 tree23) (hangs apple82 tree8) (hangs apple83 tree12) (hangs apple84 tree26)
    (hangs apple85 tree6) (hangs apple86 tree11) (hangs apple87 tree14) (hangs apple88 tree27)
    (hangs apple89 tree2) (hangs apple90 tree4) (hangs apple91 tree26) (hangs apple92 tree5)
    (hangs apple93 tree28) (hangs apple94 tree23) (hangs apple95 tree8) (hangs apple96 tree2)
    (hangs apple97 tree27) (hangs apple98 tree19) (hangs apple99 tree21) (hangs apple100 tree30)
    (hangs apple101 tree30) (hangs apple102 tree18) (hangs apple103 tree20) (hangs apple104 tree22)
    (hangs apple105 tree3) (hangs apple106 tree1) (hangs apple107 tree4) (hangs apple108 tree21)
    (hangs apple109 tree7) (hangs apple110 tree20) (hangs apple111 tree27) (hangs apple112 tree19)
    (hangs apple113 tree4) (hangs apple114 tree13) (hangs apple115 tree3) (hangs apple116 tree12)
    (hangs apple117 tree27) (hangs apple118 tree4) (hangs apple119 tree2) (hangs apple120 tree20))
  (:goal (and
    (stored apple1) (stored apple2) (stored apple3) (stored apple4) (stored apple5) (stored apple6)
    (stored apple7) (stored apple8) (stored apple9) (stored apple10) (stored apple11)
    (stored apple12) (stored apple13) (stored apple14) (stored apple15) (stored apple16)
    (stored apple17) (stored apple18) (stored apple19) (stored apple20) (stored apple21)
    (stored apple22) (stored apple23) (stored apple24) (stored apple25) (stored apple26)
    (stored apple27) (stored apple28) (stored apple29) (stored apple30) (stored apple31)
    (stored apple32) (stored apple33) (stored apple34) (stored apple35) (stored apple36)
    (stored apple37) (stored apple38) (stored apple39) (stored apple40) (stored apple41)
    (stored apple42) (stored apple43) (stored apple44) (stored apple45) (stored apple46)
    (stored apple47) (stored apple48) (stored apple49) (stored apple50) (stored apple51)
    (stored apple52) (stored apple53) (stored apple54) (stored apple55) (stored apple56)
    (stored apple57) (stored apple58) (stored apple59) (stored apple60) (stored apple61)
    (stored apple62) (stored apple63) (stored apple64) (stored apple65) (stored apple66)
    (stored apple67) (stored apple68) (stored apple69) (stored apple70) (stored apple71)
    (stored apple72) (stored apple73) (stored apple74) (stored apple75) (stored apple76)
    (stored apple77) (stored apple78) (stored apple79) (stored apple80) (stored apple81)
    (stored apple82) (stored apple83) (stored apple84) (stored apple85) (stored apple86)
    (stored apple87) (stored apple88) (stored apple89) (stored apple90) (stored apple91)
    (stored apple92) (stored apple93) (stored apple94) (stored apple95) (stored apple96)
    (stored apple97) (stored apple98) (stored apple99) (stored apple100))))
