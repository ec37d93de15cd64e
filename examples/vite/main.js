import "lendwatt/nice";
