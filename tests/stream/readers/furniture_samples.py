"""Title blocks and reference lists in the usual styles. The names and works are made up."""

TITLE_BLOCKS = [
    "A. Student\nDr. B. Teacher\nEnglish 101\n12 March 2024\n\nA Study of the Subject",
    "An inquiry into the causes and the effects of the matter at hand\n\nA. Student\n\n"
    "Department of History, Example University\n\nHIST 210: Modern Europe\n\nMarch 12, 2024",
    "TERM PAPER\n\nName: A. Student\nStudent ID: 20481234\nCourse: Writing 2\nWord count: 2,014",
    "Why Do We Sleep?\n\nby A. Student.\n\nSubmitted in partial fulfilment of the degree.",
]

REFERENCE_LISTS = {
    "APA": [
        "References",
        "Abbot, J. K., & Brill, M. (2004). The effect of sleep on the memory of young adults. "
        "Journal of Examples, 12(3), 145-167. https://doi.org/10.0000/example.2004.12",
        "Carrow, P. (2011). How cities were built and why they fell (2nd ed.). Sample Press.",
        "Institute of Samples. (n.d.). What we know about rivers and what we do not. Retrieved "
        "March 3, 2020, from https://example.org/rivers",
        "van Dorn, L. (1998). Notes on a theory of everything else. In R. Ely (Ed.), Collected "
        "essays on method (pp. 33-58). Specimen Books.",
    ],
    "MLA": [
        "Works Cited",
        "Abbot, Jane. “Sleep and the Memory of Young Adults.” Journal of Examples, vol. 12, "
        "no. 3, 2004, pp. 145-67.",
        "Carrow, Peter. How Cities Were Built and Why They Fell. Sample Press, 2011.",
        "“What We Know about Rivers.” Institute of Samples, 3 Mar. 2020, example.org/rivers. "
        "Accessed 5 May 2023.",
    ],
    "Harvard": [
        "Reference list",
        "Abbot, J. and Brill, M. (2004) 'The effect of sleep on the memory of young adults', "
        "Journal of Examples, 12(3), pp. 145-167.",
        "Carrow, P. (2011) How cities were built and why they fell. 2nd edn. London: Sample Press.",
        "Institute of Samples (2020) What we know about rivers and what we do not. Available at: "
        "https://example.org/rivers (Accessed: 5 May 2023).",
    ],
    "Chicago": [
        "BIBLIOGRAPHY",
        'Abbot, Jane, and Mark Brill. "Sleep and the Memory of Young Adults." Journal of Examples '
        "12, no. 3 (2004): 145–67.",
        "Carrow, Peter. 2011. How Cities Were Built and Why They Fell. Chicago: Sample Press.",
    ],
    "IEEE": [
        "7. References",
        '[1] J. Abbot and M. Brill, "The effect of sleep on the memory of young adults," '
        "J. Examples, vol. 12, no. 3, pp. 145-167, Mar. 2004.",
        "[2] P. Carrow, How cities were built and why they fell, 2nd ed. London: Sample, 2011.",
    ],
    "Springer": [
        "References and notes",
        "Abbot J (2004) The effect of sleep on the memory of young adults, Examples 12",
        "Carrow P et al. (2011) How cities were built and why they fell. Examples 19: 55.",
    ],
    "Vancouver": [
        "References:",
        "1. Abbot JK, Brill M. The effect of sleep on the memory of young adults. J Examples. "
        "2004;12(3):145-67.",
        "2. Carrow P. How cities were built and why they fell. 2nd ed. London: Sample Press; 2011.",
    ],
}
