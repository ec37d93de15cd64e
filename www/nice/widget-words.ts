/** What the widget says of this search. The translations are model-written. */

import type { Language } from "../widget/language";
import type { WorkloadWords } from "../widget/workload";

interface NiceWords extends WorkloadWords {
  timeLeft(time: string): string;
  found(number: string, base: number): string;
}

export const WORDS: Record<Language, NiceWords> = {
  en: {
    title: "Help search for nice numbers",
    about:
      "Lend this device’s spare compute to the search for a number whose square and cube together use every digit exactly once. It runs until you stop it or leave.",
    destination: "Results go to",
    rate: "Numbers a second",
    work: "Numbers searched",
    accepted: "Fields accepted",
    searching: "Searching.",
    timeLeft: (time) => `This field needs about ${time} more.`,
    found: (number, base) => `You found a nice number: ${number}, in base ${base}!`,
  },
  de: {
    title: "Helfen Sie bei der Suche nach „netten Zahlen“",
    about:
      "Leihen Sie die freie Rechenleistung dieses Geräts der Suche nach einer Zahl, deren Quadrat und dritte Potenz zusammen jede Ziffer genau einmal enthalten. Die Suche läuft, bis Sie sie stoppen oder die Seite verlassen.",
    destination: "Ergebnisse gehen an",
    rate: "Zahlen pro Sekunde",
    work: "Geprüfte Zahlen",
    accepted: "Angenommene Bereiche",
    searching: "Die Suche läuft.",
    timeLeft: (time) => `Dieser Bereich braucht noch etwa ${time}.`,
    found: (number, base) => `Sie haben eine nette Zahl gefunden: ${number}, zur Basis ${base}!`,
  },
  fr: {
    title: "Aidez à chercher les « jolis nombres »",
    about:
      "Prêtez la puissance de calcul inutilisée de cet appareil à la recherche d’un nombre dont le carré et le cube utilisent ensemble chaque chiffre exactement une fois. Le calcul continue jusqu’à ce que vous l’arrêtiez ou quittiez la page.",
    destination: "Les résultats sont envoyés à",
    rate: "Nombres par seconde",
    work: "Nombres examinés",
    accepted: "Plages acceptées",
    searching: "Recherche en cours.",
    timeLeft: (time) => `Il reste environ ${time} pour cette plage.`,
    found: (number, base) => `Vous avez trouvé un joli nombre : ${number}, en base ${base} !`,
  },
  es: {
    title: "Ayude a buscar «números bonitos»",
    about:
      "Preste la capacidad de cálculo libre de este dispositivo a la búsqueda de un número cuyo cuadrado y cubo usen, entre los dos, cada dígito exactamente una vez. Funciona hasta que lo detenga o salga de la página.",
    destination: "Los resultados se envían a",
    rate: "Números por segundo",
    work: "Números examinados",
    accepted: "Rangos aceptados",
    searching: "Buscando.",
    timeLeft: (time) => `Faltan aproximadamente ${time} para terminar este rango.`,
    found: (number, base) => `¡Ha encontrado un número bonito: ${number}, en base ${base}!`,
  },
  pt: {
    title: "Ajude a procurar “números bonitos”",
    about:
      "Empreste a capacidade de processamento livre deste dispositivo à busca de um número cujo quadrado e cubo usem, juntos, cada algarismo exatamente uma vez. A busca continua até você pará-la ou sair da página.",
    destination: "Os resultados vão para",
    rate: "Números por segundo",
    work: "Números examinados",
    accepted: "Intervalos aceitos",
    searching: "Procurando.",
    timeLeft: (time) => `Faltam cerca de ${time} para concluir este intervalo.`,
    found: (number, base) => `Você encontrou um número bonito: ${number}, na base ${base}!`,
  },
  ru: {
    title: "Помогите искать «красивые числа»",
    about:
      "Отдайте свободную вычислительную мощность этого устройства на поиск числа, квадрат и куб которого вместе содержат каждую цифру ровно один раз. Поиск идёт, пока вы не остановите его или не покинете страницу.",
    destination: "Результаты отправляются на",
    rate: "Чисел в секунду",
    work: "Проверено чисел",
    accepted: "Принято диапазонов",
    searching: "Идёт поиск.",
    timeLeft: (time) => `На этот диапазон нужно ещё примерно ${time}.`,
    found: (number, base) => `Вы нашли красивое число: ${number}, в системе счисления с основанием ${base}!`,
  },
  ja: {
    title: "「ナイス数」の探索にご協力ください",
    about:
      "この端末の余っている計算能力を、2乗と3乗を合わせるとすべての数字が1回ずつ現れる数の探索に提供します。停止するかページを離れるまで実行されます。",
    destination: "結果の送信先：",
    rate: "毎秒の探索数",
    work: "探索した数",
    accepted: "受理された範囲",
    searching: "探索しています。",
    timeLeft: (time) => `この範囲の残り時間は約${time}です。`,
    found: (number, base) => `ナイス数を見つけました：${number}（${base}進法）！`,
  },
  ko: {
    title: "‘나이스 수’ 탐색을 도와주세요",
    about:
      "이 기기의 남는 연산 능력을, 제곱과 세제곱을 통틀어 모든 숫자가 정확히 한 번씩 나오는 수를 찾는 데 빌려줍니다. 중지하거나 페이지를 떠날 때까지 실행됩니다.",
    destination: "결과를 받는 곳:",
    rate: "초당 탐색 수",
    work: "탐색한 수",
    accepted: "승인된 구간",
    searching: "탐색하는 중입니다.",
    timeLeft: (time) => `이 구간은 약 ${time} 남았습니다.`,
    found: (number, base) => `나이스 수를 찾았습니다: ${number} (${base}진법)!`,
  },
  zh: {
    title: "帮助寻找“好数”",
    about:
      "借出此设备的空闲算力，寻找平方和立方合起来恰好把每个数字各用一次的数。它会一直运行，直到您停止或离开页面。",
    destination: "结果发送至",
    rate: "每秒搜索数",
    work: "已搜索的数",
    accepted: "已接受的区间",
    searching: "正在搜索。",
    timeLeft: (time) => `此区间还需约${time}。`,
    found: (number, base) => `您找到了一个好数：${number}（${base} 进制）！`,
  },
};
