# Writes the synthetic R objects beside it. Run it in this folder, with SeuratObject 5 installed.
library(SeuratObject)
library(Matrix)

counts <- matrix(
  c(1, 0, 3, 0, 5, 6, 7, 0, 0, 2, 2, 9), 3,
  dimnames = list(c("G1", "G2", "G3"), c("007", "a.2", "b.3", "b.4"))
)
cells <- data.frame(kind = factor(c("x", "x", "Süd", "y")), row.names = colnames(counts))
sparse <- as(counts, "CsparseMatrix")

seurat <- function(assay) {
  object <- CreateSeuratObject(assay, meta.data = cells)
  scores <- matrix(1:8 / 2, 4, dimnames = list(colnames(counts), c("PC_1", "PC_2")))
  object[["pca"]] <- CreateDimReducObject(scores, key = "PC_", assay = "RNA")
  object
}
split_layers <- seurat(CreateAssay5Object(sparse))
split_layers[["RNA"]] <- split(split_layers[["RNA"]], f = c("p", "p", "q", "q"))

saveRDS(counts, "matrix.rds")
saveRDS(sparse, "sparse.rds")
saveRDS(cbind(as.data.frame(t(counts)), cells), "frame.rds")
saveRDS(list(samples = cells, counts = counts), "list.rds")
saveRDS(seurat(CreateAssayObject(sparse)), "seurat4.rds")
saveRDS(seurat(CreateAssay5Object(sparse)), "seurat5.rds")
saveRDS(split_layers, "seurat5_split.rds")
